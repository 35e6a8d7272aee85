package dev.plumbline.lock;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a recipe gave when it was locked. The compiler reads this, and runs no code.
 *
 * @param watched null if the recipe reads something that cannot be watched, so that each lock runs
 *     it again
 * @param values the digest that {@code code} has, or would have if that did not change the id of an
 *     older run
 * @param doubt why the values that the recipe's functions use have no pin
 */
public record LockedRecipe(
    Sha256 requestSha256,
    Node.Mapping builder,
    Node.@Nullable Mapping keyOrder,
    RecipeCode code,
    boolean hasProfilers,
    @Nullable Watched watched,
    @Nullable Sha256 values,
    @Nullable String doubt,
    List<Stage> stages) {

  /**
   * A stage of a workflow. {@code records} is null if it has one for each row of the stage before.
   */
  public record Stage(Identifier name, @Nullable Long records) {
    public static final Shape<List<Stage>> LIST =
        Shapes.list(
            Shapes.<Stage>object(f ->
                    new Stage(
                        f.key("name", Identifier.SHAPE, Stage::name).required(),
                        f.key("num_records", Shapes.LONG_COUNT, Stage::records).orNull()))
                .named("RecipeStage"));
  }

  /** What the recipe has read, and one digest of it all. */
  public record Watched(List<String> files, List<String> variables, Sha256 sha256) {
    private static final Shape<Watched> SHAPE =
        Shapes.object(f ->
            new Watched(
                f.key("files", Shapes.list(Format.STRING), Watched::files).required(),
                f.key("variables", Shapes.list(Format.STRING), Watched::variables).required(),
                f.key("sha256", Sha256.SHAPE, Watched::sha256).required()));
  }

  static final Shape<LockedRecipe> SHAPE =
      Shapes.object(f ->
          new LockedRecipe(
              f.key("request_sha256", Sha256.SHAPE, LockedRecipe::requestSha256)
                  .doc("Of the run file's `builder`, its folder and its deployments' aliases.")
                  .required(),
              f.key("builder", Shapes.ANY_OBJECT, LockedRecipe::builder)
                  .doc("The builder that the recipe returned.")
                  .required(),
              f.key("key_order", Shapes.ANY_OBJECT, LockedRecipe::keyOrder)
                  .doc("The order of its keys, where that changes the rows.")
                  .orOmit(),
              f.key("code", RecipeCode.SHAPE, LockedRecipe::code).required(),
              f.key("has_profilers", Shapes.BOOLEAN, LockedRecipe::hasProfilers)
                  .doc("Whether profilers were left out of the builder.")
                  .required(),
              f.key("watched", Watched.SHAPE, LockedRecipe::watched)
                  .doc("While this is unchanged, the recipe is not run again.")
                  .orOmit(),
              f.key("values", Sha256.SHAPE, LockedRecipe::values)
                  .doc("As in `code`. A lock of release 0.1.0 has it only here, until it changes.")
                  .orOmit(),
              f.key("doubt", Format.STRING, LockedRecipe::doubt)
                  .doc("Why those values have no pin.")
                  .orOmit(),
              f.key("stages", Stage.LIST, LockedRecipe::stages)
                  .doc("All its stages, if the recipe is a workflow.")
                  .omitIf(List.of())));

  /** Why the functions may use other values than in an earlier run of the same code. */
  public Optional<String> whyUnpinned() {
    return Optional.ofNullable(doubt)
        .or(() ->
            Optional.of(
                    "an older release has not pinned all that the recipe reads, as `plumb lock --update` would")
                .filter(_ ->
                    code.runsInJobs()
                        && code.values() == null
                        && (values != null || watched == null)));
  }
}
