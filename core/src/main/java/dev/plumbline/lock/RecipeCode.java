package dev.plumbline.lock;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The Python code that gave a builder, and all that a job needs to run it again.
 *
 * @param arguments a JSON object as text, which keeps the order of its keys
 * @param live the digest of the settings of each column and processor that has a function
 */
public record RecipeCode(
    String module,
    String function,
    String arguments,
    List<String> seedReaders,
    AbsolutePath folder,
    Map<String, Module> modules,
    Map<String, Sha256> live,
    Map<String, Sha256> files,
    Map<String, String> environment,
    List<VariableName> secrets,
    @Nullable Sha256 values,
    @Nullable Integer stage) {

  /** One local module. */
  public record Module(AbsolutePath path, Sha256 sha256) {
    private static final Shape<Module> SHAPE =
        Shapes.object(f ->
            new Module(
                f.key("path", AbsolutePath.SHAPE, Module::path).required(),
                f.key("sha256", Sha256.SHAPE, Module::sha256).required()));
  }

  private static final Format MODULE_NAME =
      Format.of("a module's name", "recipe").matching("[^/.\\p{Cntrl}]+(?:\\.[^/.\\p{Cntrl}]+)*");
  private static final Shape<Map<String, Sha256>> DIGESTS = Shapes.map(Format.TEXT, Sha256.SHAPE);

  public static final Shape<RecipeCode> SHAPE = Shapes.object(RecipeCode::declare);

  public RecipeCode withValues(@Nullable Sha256 digest) {
    return new RecipeCode(
        module,
        function,
        arguments,
        seedReaders,
        folder,
        modules,
        live,
        files,
        environment,
        secrets,
        digest,
        stage);
  }

  /** Whether a workflow's options decide which rows the stage passes on. The merge applies them. */
  public boolean handsOver() {
    return live.containsKey("handover");
  }

  /** Whether each worker runs the code again. */
  public boolean runsInJobs() {
    return !live.isEmpty() || !seedReaders.isEmpty();
  }

  /** Where the run keeps its copy of a module. */
  public ArtifactReference copyOf(String name, RunFolder run) {
    Module original = requireNonNull(modules.get(name));
    String ending = original.path.lastPart().equals("__init__.py") ? "/__init__.py" : ".py";
    return new ArtifactReference(
        run.root().resolve("code/" + name.replace('.', '/') + ending), original.sha256);
  }

  public List<ArtifactReference> copies(RunFolder run) {
    return modules.keySet().stream().map(name -> copyOf(name, run)).toList();
  }

  private static RecipeCode declare(Fields<RecipeCode> f) {
    return new RecipeCode(
        f.key("module", MODULE_NAME, RecipeCode::module)
            .doc("The recipe's own name in `modules`.")
            .required(),
        f.key("function", Format.TEXT, RecipeCode::function)
            .doc("What gives the builder. `__main__` runs the file as a script.")
            .required(),
        f.key("arguments", Format.STRING, RecipeCode::arguments)
            .doc("The run file's `arguments`, as JSON text.")
            .required(),
        f.key("seed_readers", Shapes.list(Format.TEXT), RecipeCode::seedReaders).required(),
        f.key("folder", AbsolutePath.SHAPE, RecipeCode::folder)
            .doc("The code's working folder.")
            .required(),
        f.key("modules", Shapes.map(MODULE_NAME, Module.SHAPE), RecipeCode::modules)
            .doc("The recipe and each local module that it imports.")
            .required(),
        f.key("live", DIGESTS, RecipeCode::live)
            .doc(
                "The columns and processors that jobs take from the code, with the digests of their settings.")
            .required(),
        f.key("files", DIGESTS, RecipeCode::files)
            .doc("The data files that the code reads, if jobs run it.")
            .required(),
        f.key("environment", Shapes.map(Format.TEXT, Format.STRING), RecipeCode::environment)
            .doc("Likewise, the variables that it reads.")
            .required(),
        f.key("secrets", Shapes.list(VariableName.SHAPE), RecipeCode::secrets)
            .doc("Likewise, the names of the secret variables.")
            .required(),
        f.key("values", Sha256.SHAPE, RecipeCode::values)
            .doc(
                "Of the values that its functions use, if it reads more than `files` and `environment`.")
            .orOmit(),
        f.key("stage", Shapes.INDEX, RecipeCode::stage)
            .doc(
                "For the run of a stage: the position of its builder in the recipe's workflow, or 0.")
            .orOmit());
  }
}
