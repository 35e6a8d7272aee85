package dev.plumbline.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.ImageBuild;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Partitions;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.Limit;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.lock.Partition;
import dev.plumbline.plan.JobQueue;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one job asks of a cluster, with the choices that Slurm would make for it filled in. */
public record JobRequest(Intent intent, Cluster cluster) {

  /** The partition and account of a job that names neither. */
  public JobOptions defaults() {
    return new JobOptions(
        name(cluster.defaultAccount()).map(Identifier::new).orElse(null),
        name(cluster.defaultPartition()).map(Partitions::new).orElse(null),
        null,
        null,
        null,
        null,
        null,
        null);
  }

  public JobOptions options() {
    return intent.jobOptions().orElse(defaults());
  }

  public JobLimits limits() {
    return new JobLimits(options(), cluster);
  }

  public List<String> partitions() {
    return limits().partitions();
  }

  public @Nullable String account() {
    return limits().account();
  }

  /** The kinds of node that have the features and the type of GPU that are asked for. */
  public Stream<NodeKind> eligible(Partition partition) {
    String type = Objects.toString(intent.profile().value().gpuType(), null);
    return partition.nodes().stream()
        .filter(this::meetsConstraint)
        .filter(kind -> intent.gpusPerNode().value() == 0 || kind.amountOf(Gres.GPU, type) > 0);
  }

  public Stream<NodeKind> eligible() {
    return partitions().stream()
        .map(cluster.partitions()::get)
        .filter(Objects::nonNull)
        .flatMap(this::eligible);
  }

  /** An empty string for a GPU that has no type. */
  Stream<String> gpuTypes() {
    return eligible()
        .filter(kind -> kind.amountOf(Gres.GPU, null) >= intent.gpusAsked())
        .flatMap(kind -> kind.gres().stream())
        .filter(gres -> gres.name().equals(Gres.GPU))
        .map(gres -> requireNonNullElse(gres.type(), ""));
  }

  public List<String> features() {
    return Stream.of(
            requireNonNullElse(options().constraint(), "").split("\\*[0-9]+|[&|,()\\[\\]]", -1))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  /**
   * False only if the constraint is certainly not met. That can be decided for a plain list of
   * features or of alternatives.
   */
  public boolean meetsConstraint(NodeKind kind) {
    String constraint = requireNonNullElse(options().constraint(), "");
    if (constraint.contains("*")) {
      return true;
    }
    return constraint.contains("|")
        ? features().stream().anyMatch(kind.features()::contains)
        : kind.features().containsAll(features());
  }

  /** Only for a request that has passed the checks. */
  public JobQueue queue(@Nullable String architecture) {
    long submitLimit =
        partitions().stream()
            .flatMap(partition -> limits().bounds(partition).stream())
            .map(JobLimits.Bound::limit)
            .filter(limit -> limit.kind().boundsSubmissions() && limit.value() > 0)
            .mapToLong(Limit::value)
            .reduce(cluster.mostJobs(), Math::min);
    return JobQueue.of(
        cluster.arraySize(),
        (int) submitLimit,
        cpuPartition(architecture),
        intent.arrayTasks().value().count());
  }

  /** The partition for small jobs. */
  public Identifier cpuPartition(@Nullable String architecture) {
    ImageBuild build = intent.profile().value().imageBuild();
    return build != null
        ? build.partition()
        : new Identifier(
            cluster
                .cpuPartition(account(), architecture)
                .flatMap(JobRequest::name)
                .orElse(partitions().getFirst()));
  }

  private static Optional<String> name(@Nullable String text) {
    return Optional.ofNullable(text).filter(Identifier.FORMAT::accepts);
  }
}
