package dev.plumbline.wire;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a recipe for a lock.
 *
 * @param function empty if the worker is to choose
 * @param arguments a JSON object as text, which keeps the order of its keys
 * @param secrets the variables whose values must not reach the builder
 * @param seeds the folder for a seed that the recipe makes itself
 */
public record RunRecipe(
    AbsolutePath file,
    String function,
    String arguments,
    List<String> seedReaders,
    List<String> deployed,
    AbsolutePath folder,
    List<AbsolutePath> wheels,
    List<String> secrets,
    String seeds,
    @Nullable Integer stage) {
  public static final WorkerCommand<RunRecipe, Reply> COMMAND =
      WorkerCommand.of(
          "recipe",
          Shapes.object(f ->
              new RunRecipe(
                  f.key("file", AbsolutePath.SHAPE, RunRecipe::file).required(),
                  f.key("function", Format.STRING, RunRecipe::function).required(),
                  f.key("arguments", Format.STRING, RunRecipe::arguments).required(),
                  f.key("seed_readers", Shapes.STRINGS, RunRecipe::seedReaders).required(),
                  f.key("deployed", Shapes.STRINGS, RunRecipe::deployed).required(),
                  f.key("folder", AbsolutePath.SHAPE, RunRecipe::folder).required(),
                  f.key("wheels", Common.PATHS, RunRecipe::wheels).required(),
                  f.key("secrets", Shapes.STRINGS, RunRecipe::secrets).required(),
                  f.key("seeds", Format.STRING, RunRecipe::seeds).required(),
                  f.key("stage", Shapes.INDEX, RunRecipe::stage).orNull())),
          Shapes.object(f ->
              new Reply(
                  BuilderText.declare(f, Reply::builder),
                  f.key("live", Shapes.map(Format.STRING, Sha256.SHAPE), Reply::live).required(),
                  f.key("has_profilers", Shapes.BOOLEAN, Reply::hasProfilers).required(),
                  f.key("module", Format.STRING, Reply::module).required(),
                  f.key("function", Format.STRING, Reply::function).required(),
                  f.key("modules", Shapes.STRINGS_BY_NAME, Reply::modules).required(),
                  f.key("files", Shapes.STRINGS, Reply::files).required(),
                  f.key("variables", Shapes.STRINGS, Reply::variables).required(),
                  f.key("is_watched", Shapes.BOOLEAN, Reply::isWatched).required(),
                  f.key("values", Sha256.SHAPE, Reply::values).orNull(),
                  f.key("default_models", Format.STRING, Reply::defaultModels).required(),
                  f.key("stages", LockedRecipe.Stage.LIST, Reply::stages).required())));

  /**
   * The builder, and what the recipe has read to make it. {@link RecipeCode} explains the names
   * that it has too.
   *
   * @param isWatched whether {@code files} and {@code variables} are all that it has read
   * @param values null if the recipe copies all variables
   * @param defaultModels the file of Data Designer's own models, which is among {@code files}
   */
  public record Reply(
      BuilderText builder,
      Map<String, Sha256> live,
      boolean hasProfilers,
      String module,
      String function,
      Map<String, String> modules,
      List<String> files,
      List<String> variables,
      boolean isWatched,
      @Nullable Sha256 values,
      String defaultModels,
      List<LockedRecipe.Stage> stages) {}
}
