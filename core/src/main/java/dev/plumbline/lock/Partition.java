package dev.plumbline.lock;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of Slurm's partitions. A limit that is null is not set.
 *
 * @param closed why the partition refuses this user's jobs; null if it accepts them
 */
public record Partition(
    @Nullable String closed,
    @Nullable Long maxSeconds,
    int minNodes,
    @Nullable Long maxNodes,
    @Nullable Long maxCpusPerNode,
    @Nullable Long maxMemoryPerNode,
    @Nullable String qos,
    Access accounts,
    Access jobQos,
    List<NodeKind> nodes,
    @Nullable String submitHosts,
    @Nullable Map<String, Long> defaultMemory) {

  static final Shape<Partition> SHAPE = Shapes.object(Partition::declare);

  public boolean hasGpus() {
    return nodes.stream().anyMatch(kind -> kind.amountOf(Gres.GPU, null) > 0);
  }

  boolean takesSmallJobs(@Nullable String account, @Nullable String architecture) {
    return closed == null
        && minNodes <= 1
        && jobQos.allowed == null
        && (account == null || accounts.admits(account))
        && !nodes.isEmpty()
        && nodes.stream().allMatch(kind -> kind.runs(architecture));
  }

  private static Partition declare(Fields<Partition> f) {
    return new Partition(
        f.key("closed", Format.TEXT, Partition::closed)
            .doc("The setting that blocks your jobs.")
            .orOmit(),
        f.key("max_seconds", Shapes.LONG_INDEX, Partition::maxSeconds).orOmit(),
        f.key("min_nodes", Shapes.INDEX, Partition::minNodes).orElse(0),
        f.key("max_nodes", Shapes.LONG_INDEX, Partition::maxNodes).orOmit(),
        f.key("max_cpus_per_node", Shapes.LONG_INDEX, Partition::maxCpusPerNode).orOmit(),
        f.key("max_memory_per_node", Shapes.LONG_INDEX, Partition::maxMemoryPerNode)
            .doc("In MiB.")
            .orOmit(),
        f.key("qos", Format.TEXT, Partition::qos).doc("Its limits apply to every job.").orOmit(),
        f.key("accounts", Access.SHAPE, Partition::accounts).orEmpty(),
        f.key("job_qos", Access.SHAPE, Partition::jobQos).orEmpty(),
        f.key("nodes", Shapes.list(NodeKind.SHAPE), Partition::nodes).required(),
        f.key("submit_hosts", Format.TEXT, Partition::submitHosts)
            .doc("`AllocNodes`. Absent if any host may submit.")
            .orOmit(),
        f.key(
                "default_memory",
                Shapes.map(Format.WORD, Shapes.LONG_INDEX),
                Partition::defaultMemory)
            .doc("The MiB of a job that asks for none, for each `gpu`, `cpu` or `node`.")
            .orOmit());
  }

  /**
   * Which names may use a partition. A list of those allowed overrides the list of those denied.
   */
  public record Access(@Nullable List<String> allowed, List<String> denied) {
    static final Shape<Access> SHAPE =
        Shapes.object(f ->
            new Access(
                f.key("allowed", Shapes.list(Format.TEXT), Access::allowed).orOmit(),
                f.key("denied", Shapes.list(Format.TEXT), Access::denied).orEmpty()));

    public boolean admits(String name) {
      return allowed != null
          ? allowed.stream().anyMatch(name::equalsIgnoreCase)
          : denied.stream().noneMatch(name::equalsIgnoreCase);
    }
  }
}
