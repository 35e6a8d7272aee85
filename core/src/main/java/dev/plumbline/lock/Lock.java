package dev.plumbline.lock;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.SchedulerSettings;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A lock file. Nothing in it depends on the run id. */
public record Lock(
    String packageVersion,
    @Nullable AbsolutePath catalogPath,
    @Nullable AbsolutePath sourceRoot,
    @Nullable List<String> hostnames,
    @Nullable AbsolutePath schedulerBinPath,
    @Nullable Integer gpusPerNode,
    ArtifactReference runtimeBundle,
    ClientRuntime clientRuntime,
    LockedDependencies dependencies,
    Map<String, LockedImage> images,
    @Nullable Map<String, AbsolutePath> executables,
    @Nullable List<HostedProvider> hostedModelProviders,
    @Nullable Map<String, Pin> pins,
    @Nullable Map<String, Long> seedRows,
    @Nullable CountedSeed countedSeed,
    @Nullable Map<String, LockedModel> models,
    @Nullable String architecture,
    @Nullable Cluster cluster,
    @Nullable Map<String, Pin> extraPins,
    @Nullable LockedRecipe recipe,
    @Nullable LockedGraph columnGraph,
    @Nullable List<String> originColumns) {

  /** The {@code package_version} of the locks and plans that have fewer pins. */
  public static final String FIRST_RELEASE = "0.1.0";

  public static final Shape<Lock> SHAPE = Shapes.object(Lock::declare);

  /** The lock of a run file with stages. */
  public static final Shape<Map<String, Lock>> BY_STAGE =
      Shapes.object(f -> {
        f.version();
        return f.key("stages", Shapes.map(Format.TEXT, SHAPE), locks -> locks).required();
      });

  /** A copy that has this seed, or that lacks it if {@code pin} is null. */
  public Lock withSeed(AbsolutePath path, @Nullable Pin pin, long rows) {
    Map<String, Pin> allPins = new TreeMap<>(requireNonNullElse(pins, Map.of()));
    Map<String, Long> allRows = new TreeMap<>(requireNonNullElse(seedRows, Map.of()));
    allPins.compute(path.text(), (_, _) -> pin);
    allRows.compute(path.text(), (_, _) -> pin == null ? null : rows);
    return new Lock(
        packageVersion,
        catalogPath,
        sourceRoot,
        hostnames,
        schedulerBinPath,
        gpusPerNode,
        runtimeBundle,
        clientRuntime,
        dependencies,
        images,
        executables,
        hostedModelProviders,
        allPins,
        allRows.isEmpty() ? null : allRows,
        countedSeed,
        models,
        architecture,
        cluster,
        extraPins,
        recipe,
        columnGraph,
        originColumns);
  }

  private static Lock declare(Fields<Lock> f) {
    f.version();
    return new Lock(
        f.key("package_version", Distribution.VERSION, Lock::packageVersion)
            .doc("The version of the tool that runs the plan.")
            .required(),
        f.key("catalog_path", AbsolutePath.SHAPE, Lock::catalogPath)
            .doc("The profile file, with links resolved.")
            .orOmit(),
        f.key("source_root", AbsolutePath.SHAPE, Lock::sourceRoot)
            .doc("The run file's folder, with links resolved. Relative paths start here.")
            .orOmit(),
        f.key("hostnames", Shapes.list(Format.TEXT), Lock::hostnames)
            .doc("The machine's names, which select the cluster.")
            .orOmit(),
        f.key("scheduler_bin_path", SchedulerSettings.BIN_PATH, Lock::schedulerBinPath)
            .doc("The profile's `bin_path`, or else the folder of `srun`.")
            .orOmit(),
        f.key("gpus_per_node", Shapes.COUNT, Lock::gpusPerNode)
            .doc("The number of GPUs that the partition's nodes report.")
            .orOmit(),
        f.key("runtime_bundle", ArtifactReference.SHAPE, Lock::runtimeBundle)
            .doc("The archive that jobs run, in the workspace's `runtime` folder.")
            .required(),
        f.key("client_runtime", ClientRuntime.SHAPE, Lock::clientRuntime)
            .doc("The client's Python.")
            .required(),
        f.key("dependencies", LockedDependencies.SHAPE, Lock::dependencies)
            .doc("The run's extra packages, resolved.")
            .required(),
        f.key("images", Shapes.map(Format.STRING, LockedImage.SHAPE), Lock::images)
            .doc("Each image, under the name or path that the run file gives.")
            .required(),
        f.key("executables", Shapes.map(Format.TEXT, AbsolutePath.SHAPE), Lock::executables)
            .doc(
                "The path, found on PATH, of each MCP program. Without containers, also of each server program, such as `vllm`.")
            .orOmit(),
        f.key(
                "hosted_model_providers",
                Shapes.list(HostedProvider.SHAPE),
                Lock::hostedModelProviders)
            .doc("The providers of the aliases that have no deployment.")
            .orOmit(),
        f.key("pins", Pin.BY_INPUT, Lock::pins)
            .doc(
                "The content of each model and seed, under its absolute path or its Hub name. A model with a revision is under `NAME@REVISION`.")
            .orOmit(),
        f.key("seed_rows", Shapes.map(Format.TEXT, Shapes.LONG_INDEX), Lock::seedRows)
            .doc("The rows of each seed that is a table, under the key of its pin.")
            .orOmit(),
        f.key("counted_seed", CountedSeed.SHAPE, Lock::countedSeed)
            .doc("The selected rows of any other seed, if the run leaves `num_records` to it.")
            .orOmit(),
        f.key("models", Shapes.map(Format.TEXT, LockedModel.SHAPE), Lock::models)
            .doc("The size of each model, under the key of its pin.")
            .orOmit(),
        f.key("architecture", Format.WORD, Lock::architecture)
            .doc("The CPU that the runtime bundle is built for, as `uname -m` names it.")
            .orOmit(),
        f.key("cluster", Cluster.SHAPE, Lock::cluster)
            .doc("Slurm's limits. Absent for a local run, and where there was no Slurm to ask.")
            .orOmit(),
        f.key("extra_pins", Pin.BY_INPUT, Lock::extraPins)
            .doc(
                "Like `pins`, for programs, managed assets and inputs named in arguments. If absent, they are used as written.")
            .orOmit(),
        f.key("recipe", LockedRecipe.SHAPE, Lock::recipe)
            .doc("What the Python recipe gave, if the builder is one.")
            .orOmit(),
        f.key("column_graph", LockedGraph.SHAPE, Lock::columnGraph)
            .doc("What each column reads, writes and calls, as Data Designer says.")
            .orOmit(),
        f.key("origin_columns", Shapes.STRINGS, Lock::originColumns)
            .doc("The default of `output.split_by`, if the run needs it.")
            .orOmit());
  }
}
