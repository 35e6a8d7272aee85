package dev.plumbline.lock;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Slurm lets the user who made the lock do.
 *
 * @param associations null where Slurm keeps no accounts, or does not show them
 */
public record Cluster(
    String name,
    int arraySize,
    int mostJobs,
    List<Rule> enforces,
    @Nullable String defaultPartition,
    @Nullable String defaultAccount,
    Map<String, Partition> partitions,
    @Nullable List<Association> associations,
    Map<String, Qos> qos,
    List<String> reservations) {

  /**
   * The rules that a site can enforce. Slurm accepts a job that breaks a rule that is not enforced.
   */
  public enum Rule {
    ACCOUNTS,
    QOS,
    LIMITS,
    /** A job must fit every partition that it names, and not only one. */
    ALL_PARTITIONS
  }

  public static final Shape<Cluster> SHAPE = Shapes.object(Cluster::declare);

  public boolean enforces(Rule rule) {
    return enforces.contains(rule);
  }

  /**
   * The association that Slurm would charge: the partition's if there is one, else the general one.
   */
  public Optional<Association> association(@Nullable String account, String partition) {
    return Stream.ofNullable(associations)
        .flatMap(List::stream)
        .filter(each -> each.account().equalsIgnoreCase(account))
        .filter(each -> each.partition() == null || each.partition().equals(partition))
        .min(Comparator.comparing(each -> each.partition() == null));
  }

  /** The best partition for a one-CPU job: one without GPUs, or else one with "cpu" in its name. */
  public Optional<String> cpuPartition(@Nullable String account, @Nullable String architecture) {
    return partitions.entrySet().stream()
        .filter(each -> each.getValue().takesSmallJobs(account, architecture))
        .filter(each -> !each.getValue().hasGpus() || each.getKey().contains("cpu"))
        .min(
            Comparator.comparing((Map.Entry<String, Partition> each) -> each.getValue().hasGpus())
                .thenComparing(each -> !each.getKey().equals(defaultPartition))
                .thenComparing(each -> !each.getKey().contains("cpu")))
        .map(Map.Entry::getKey);
  }

  private static Cluster declare(Fields<Cluster> f) {
    return new Cluster(
        f.key("name", Format.TEXT, Cluster::name).doc("Slurm's `ClusterName`.").required(),
        f.key("array_size", Shapes.INDEX, Cluster::arraySize)
            .doc("The most tasks in one array.")
            .required(),
        f.key("most_jobs", Shapes.COUNT, Cluster::mostJobs).doc("`MaxJobCount`.").required(),
        f.key("enforces", Shapes.list(Shapes.choice(Rule.values())), Cluster::enforces)
            .doc("From `AccountingStorageEnforce` and `EnforcePartLimits`.")
            .orEmpty(),
        f.key("default_partition", Format.TEXT, Cluster::defaultPartition).orOmit(),
        f.key("default_account", Format.TEXT, Cluster::defaultAccount).orOmit(),
        f.key("partitions", Shapes.map(Format.TEXT, Partition.SHAPE), Cluster::partitions)
            .required(),
        f.key("associations", Shapes.list(Association.SHAPE), Cluster::associations)
            .doc("Your Slurm associations. Absent if Slurm shows no accounts.")
            .orOmit(),
        f.key("qos", Shapes.map(Format.TEXT, Qos.SHAPE), Cluster::qos).orEmpty(),
        f.key("reservations", Shapes.list(Format.TEXT), Cluster::reservations).orEmpty());
  }
}
