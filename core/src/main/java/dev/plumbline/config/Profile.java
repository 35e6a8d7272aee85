package dev.plumbline.config;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Memory;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One cluster, as far as a plan depends on it. */
public record Profile(
    AbsolutePath workspaceRoot,
    GpusPerNode gpusPerNode,
    List<HostPattern> hostPatterns,
    GpuRequestMode gpuRequestMode,
    @Nullable Identifier gpuType,
    @Nullable Memory gpuMemory,
    SchedulerSettings scheduler,
    @Nullable ContainerRuntime containerRuntime,
    List<Mount> containerMounts,
    @Nullable ImageBuild imageBuild,
    @Nullable AbsolutePath python,
    @Nullable WatcherJob watcher) {

  /** How a job gets its GPUs. */
  public enum GpuRequestMode {
    GRES,
    VISIBLE
  }

  /** What the servers run in. */
  public enum ContainerRuntime {
    ENROOT,
    APPTAINER,
    NONE
  }

  public static final Shape<Profile> SHAPE = Shapes.object(Profile::declare);

  /** The profile used when the user has none: this machine, with no GPUs and no containers. */
  public static Profile local(AbsolutePath runFileFolder) {
    return new Profile(
        runFileFolder.resolve(".plumb"),
        GpusPerNode.Word.NONE,
        List.of(),
        GpuRequestMode.GRES,
        null,
        null,
        new SchedulerSettings(
            SchedulerSettings.Type.LOCAL, SchedulerSettings.SHAPE.example().options(), null, null),
        ContainerRuntime.NONE,
        List.of(),
        null,
        null,
        null);
  }

  public Workspace workspace() {
    return new Workspace(workspaceRoot);
  }

  public ContainerRuntime runtime() {
    return requireNonNullElse(containerRuntime, ContainerRuntime.ENROOT);
  }

  public boolean usesContainers() {
    return runtime() != ContainerRuntime.NONE;
  }

  private static Profile declare(Fields<Profile> f) {
    f.version();
    return new Profile(
        f.key("workspace_root", AbsolutePath.SHAPE, Profile::workspaceRoot)
            .doc("A folder that every node sees, for runs and images.")
            .required(),
        f.key("gpus_per_node", GpusPerNode.SHAPE, Profile::gpusPerNode)
            .doc("A number; `auto` for the lock's number; `none` to serve on CPUs.")
            .required(),
        f.key("host_patterns", Shapes.list(HostPattern.SHAPE), Profile::hostPatterns)
            .doc("The login hosts that select this cluster.")
            .orEmpty(),
        f.key("gpu_request_mode", Shapes.choice(GpuRequestMode.values()), Profile::gpuRequestMode)
            .doc("Ask for GPUs with `--gres`, or use those that are visible.")
            .orElse(GpuRequestMode.GRES),
        f.key("gpu_type", Identifier.SHAPE, Profile::gpuType)
            .doc("The type in `--gres=gpu:TYPE:N`.")
            .orOmit(),
        f.key("gpu_memory", Memory.SHAPE, Profile::gpuMemory)
            .doc("The memory of one GPU.")
            .orOmit(),
        f.key("scheduler", SchedulerSettings.SHAPE, Profile::scheduler)
            .doc("Defaults for every run.")
            .orEmpty(),
        f.key(
                "container_runtime",
                Shapes.choice(ContainerRuntime.values()),
                Profile::containerRuntime)
            .doc("Default: `enroot`. With `none`, servers are found on PATH.")
            .orOmit(),
        f.key("container_mounts", Shapes.list(Mount.SHAPE), Profile::containerMounts)
            .doc("The folders that servers can see, in mounting order.")
            .orEmpty(),
        f.key("image_build", ImageBuild.SHAPE, Profile::imageBuild)
            .doc("The job that imports an image.")
            .orOmit(),
        f.key("python", AbsolutePath.SHAPE, Profile::python)
            .doc("The Python interpreter that runs the client.")
            .orOmit(),
        f.key("watcher", WatcherJob.SHAPE, Profile::watcher)
            .doc("The small job that retries and merges.")
            .orOmit());
  }
}
