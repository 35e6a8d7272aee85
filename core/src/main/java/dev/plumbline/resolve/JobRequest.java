package dev.plumbline.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.ImageBuild;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Partitions;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.lock.Association;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.Limit;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.lock.Partition;
import dev.plumbline.plan.JobQueue;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one job asks of a cluster, with the choices that Slurm would make for it filled in. */
public record JobRequest(Intent intent, Cluster cluster) {
  /** A limit and its owner, such as "the QOS `short`". */
  public record Bound(Limit limit, String owner) {}

  /** The partition and account of a job that names neither. */
  public JobOptions defaults() {
    return new JobOptions(
        name(cluster.defaultAccount()).map(Identifier::new).orElse(null),
        name(cluster.defaultPartition()).map(Partitions::new).orElse(null),
        null,
        null,
        null,
        null,
        null);
  }

  public JobOptions options() {
    return intent.jobOptions().orElse(defaults());
  }

  public List<String> partitions() {
    Partitions named = options().partition();
    return named == null ? List.of() : named.names();
  }

  public @Nullable String account() {
    return Objects.toString(options().account(), null);
  }

  /** The job's own QOS, or else the QOS that its account implies. */
  public Optional<String> qos(String partition) {
    return Optional.ofNullable(options().qos())
        .map(qos -> qos.text().toLowerCase(Locale.ROOT))
        .or(() -> cluster.association(account(), partition).map(Association::impliedQos));
  }

  public boolean qosHasFlag(String partition, String flag) {
    return qos(partition)
        .map(cluster.qos()::get)
        .filter(qos -> qos.flags().contains(flag))
        .isPresent();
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
        .filter(kind -> kind.amountOf(Gres.GPU, null) >= intent.gpusPerNode().value())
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

  /** The limits that apply. If several limit the same thing, Slurm uses the first in this order. */
  public List<Bound> bounds(String partition) {
    if (!cluster.enforces(Cluster.Rule.LIMITS)) {
      return List.of();
    }
    List<Bound> own = boundsOf(qos(partition));
    List<Bound> partitions =
        boundsOf(Optional.ofNullable(cluster.partitions().get(partition)).map(Partition::qos));
    List<Bound> accounts =
        cluster.association(account(), partition).stream()
            .flatMap(each -> each.limits().stream())
            .map(limit -> new Bound(limit, "the account `" + account() + "`"))
            .toList();
    Set<String> seen = new HashSet<>();
    return (qosHasFlag(partition, "OverPartQOS")
            ? Stream.of(own, partitions, accounts)
            : Stream.of(partitions, own, accounts))
        .flatMap(List::stream)
        .filter(bound -> seen.add(bound.limit.kind() + " " + bound.limit.resource()))
        .toList();
  }

  /** Only for a request that has passed the checks. */
  public JobQueue queue(@Nullable String architecture) {
    long submitLimit =
        partitions().stream()
            .flatMap(partition -> bounds(partition).stream())
            .map(Bound::limit)
            .filter(limit -> limit.kind().boundsSubmissions() && limit.value() > 0)
            .mapToLong(Limit::value)
            .reduce(cluster.mostJobs(), Math::min);
    ImageBuild build = intent.profile().value().imageBuild();
    String cpuPartition =
        build != null
            ? build.partition().text()
            : cluster
                .cpuPartition(account(), architecture)
                .flatMap(JobRequest::name)
                .orElse(partitions().getFirst());
    return JobQueue.of(
        cluster.arraySize(),
        (int) submitLimit,
        new Identifier(cpuPartition),
        intent.arrayTasks().value().count());
  }

  private List<Bound> boundsOf(Optional<String> qos) {
    return qos.map(cluster.qos()::get).stream()
        .flatMap(each -> each.limits().stream())
        .map(limit -> new Bound(limit, "the QOS `" + qos.orElseThrow() + "`"))
        .toList();
  }

  private static Optional<String> name(@Nullable String text) {
    return Optional.ofNullable(text).filter(Identifier.FORMAT::accepts);
  }
}
