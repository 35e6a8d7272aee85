package dev.plumbline.runner.starter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.lock.Partition;
import dev.plumbline.runner.locking.cluster.ClusterReader;
import dev.plumbline.runner.project.NewFiles;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Slurm;
import dev.plumbline.text.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A profile for the cluster that this machine belongs to, or else for this machine alone. */
public record StarterProfile(Host host, Choices choices) {
  /** The user's choices. The rest is read from the cluster. */
  public record Choices(
      Optional<Path> workspace, Optional<String> partition, Optional<String> account) {}

  public Path write(ProfileFile file) throws RunnerException {
    Path path =
        file.place()
            .orElseThrow(() ->
                RunnerException.of(
                        Code.UNWRITABLE, "there is no home folder to write the profile in")
                    .help("give `--profile-file`"));
    Optional<Slurm> slurm = Slurm.find(host, null);
    Cluster cluster = slurm.isPresent() ? ClusterReader.read(slurm.get()) : null;
    String name =
        Optional.ofNullable(cluster)
            .map(Cluster::name)
            .filter(Identifier.FORMAT::accepts)
            .orElse(cluster == null ? "local" : "main");
    List<String> lines = new ArrayList<>(List.of("schema_version: 1"));
    lines.add(
        "workspace_root: " + quoted(workspace()) + " # Runs and images. Every node must see it.");
    lines.addAll(
        cluster == null
            ? List.of(
                host.which("nvidia-smi").isPresent()
                    ? "gpus_per_node: auto # All that `nvidia-smi` lists. Or a number, or none."
                    : "gpus_per_node: none # Or the number of this machine's GPUs.",
                "scheduler:",
                "  type: local")
            : scheduling(cluster));
    lines.add(
        "container_runtime: "
            + containers(slurm)
            + " # enroot, apptainer, or none for servers from PATH.");
    lines.addAll(
        List.of(
            "# container_mounts: # The folders that servers in containers can see.",
            "#   - {source: /store/models, target: /store/models, read_only: true}"));
    String text =
        "# Check it with `plumb profile validate`, and try it on the nodes with `plumb doctor`.\nschema_version: 1\ndefault_cluster: "
            + quoted(name)
            + "\nclusters:\n  "
            + quoted(name)
            + ":\n"
            + String.join("\n", lines).indent(4);
    return NewFiles.write(host, Map.of(path, text)).getFirst();
  }

  private String workspace() throws RunnerException {
    Path folder =
        choices
            .workspace
            .or(() ->
                Stream.of("SCRATCH", "HOME")
                    .flatMap(name -> host.setting(name).stream())
                    .findFirst()
                    .map(home -> Path.of(home, "plumb")))
            .map(host::resolve)
            .orElse(host.resolve(Path.of("plumb")))
            .normalize();
    if (!AbsolutePath.FORMAT.accepts(folder.toString())) {
      throw RunnerException.of(Code.FORMAT, "`{}` cannot be a workspace", folder)
          .help("give another `--workspace-root`");
    }
    return folder.toString();
  }

  private List<String> scheduling(Cluster cluster) throws RunnerException {
    String account =
        choices
            .account
            .or(() -> host.setting("SBATCH_ACCOUNT").filter(Identifier.FORMAT::accepts))
            .orElse(cluster.defaultAccount());
    String partition = partition(cluster, account);
    List<NodeKind> nodes = requireNonNull(cluster.partitions().get(partition)).nodes();
    List<Gres> gpus =
        nodes.stream()
            .flatMap(kind -> kind.gres().stream())
            .filter(gres -> gres.name().equals(Gres.GPU))
            .toList();
    NodeKind usual =
        nodes.stream()
            .filter(kind -> kind.amountOf(Gres.GPU, null) > 0)
            .max(Comparator.comparingInt(NodeKind::count))
            .orElse(null);
    Gres gpu =
        usual == null
            ? null
            : usual.gres().stream().filter(gpus::contains).findFirst().orElseThrow();

    List<String> lines =
        new ArrayList<>(List.of("gpus_per_node: " + (gpu == null ? "none" : gpu.count())));
    if (gpu != null && gpu.type() != null && Identifier.FORMAT.accepts(gpu.type())) {
      lines.add("gpu_type: " + quoted(gpu.type()));
    }
    if (gpu != null) {
      lines.add("# gpu_memory: 80G # Sharpens the check of whether a model fits.");
    }
    lines.addAll(
        List.of(
            "scheduler:",
            "  partition: "
                + quoted(partition)
                + " # Of "
                + String.join(", ", cluster.partitions().keySet())
                + "."));
    if (account != null) {
      lines.add("  account: " + quoted(account));
    }
    if (usual != null && gpu != null) {
      long most =
          Math.min(
              usual.memory(),
              requireNonNullElse(
                  requireNonNull(cluster.partitions().get(partition)).maxMemoryPerNode(),
                  Long.MAX_VALUE));
      long share = most * 9 / 10 / usual.amountOf(Gres.GPU, null) / 1024;
      if (share > 0) {
        lines.add("  mem_per_gpu: " + share + "G # Nine tenths of a node, over its GPUs.");
      }
    }
    cluster
        .cpuPartition(account, Host.architecture())
        .ifPresent(cpu -> {
          long seconds =
              Math.clamp(
                  requireNonNullElse(
                      requireNonNull(cluster.partitions().get(cpu)).maxSeconds(), 3600L),
                  60,
                  3600);
          lines.addAll(
              List.of(
                  "image_build: # The job that imports an image.",
                  "  partition: " + quoted(cpu),
                  "  cpus_per_task: 4",
                  "  memory: 16G",
                  "  time_limit: " + quoted(TimeLimit.withDays(seconds))));
        });
    return lines;
  }

  /** Chooses a partition that the user may use. Prefers one with GPUs, and then Slurm's default. */
  private String partition(Cluster cluster, @Nullable String account) throws RunnerException {
    Set<String> names = cluster.partitions().keySet();
    if (choices.partition.isPresent() && !names.contains(choices.partition.get())) {
      throw RunnerException.of(
              Code.CLUSTER_NAME, "the cluster has no partition `{}`", choices.partition.get())
          .help("{}", Spelling.suggest(choices.partition.get(), names, "use"));
    }
    return choices
        .partition
        .or(() -> host.setting("SBATCH_PARTITION").filter(names::contains))
        .or(() ->
            cluster.partitions().entrySet().stream()
                .filter(each ->
                    each.getValue().closed() == null
                        && (account == null || each.getValue().accounts().admits(account)))
                .min(
                    Comparator.comparing(
                            (Map.Entry<String, Partition> each) -> !each.getValue().hasGpus())
                        .thenComparing(each -> !each.getKey().equals(cluster.defaultPartition())))
                .map(Map.Entry::getKey))
        .orElseThrow(() ->
            RunnerException.of(Code.CLUSTER_ACCESS, "no partition takes your jobs")
                .help("ask the cluster's administrators, or give `--account`"));
  }

  private String containers(Optional<Slurm> slurm) throws RunnerException {
    if (slurm.isPresent() && slurm.get().hasPyxis()) {
      return "enroot";
    }
    return slurm.isPresent() && host.which("apptainer").isPresent() ? "apptainer" : "none";
  }

  private static String quoted(String text) {
    return Canonical.COMPACT.text(Node.of(text));
  }
}
