package dev.plumbline.resolve;

import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Partitions;
import dev.plumbline.lock.Association;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Limit;
import dev.plumbline.lock.Partition;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The QOS and the limits that Slurm would apply to a job with these options. */
public record JobLimits(JobOptions options, Cluster cluster) {
  /** A limit and its owner, such as "the QOS `short`". */
  public record Bound(Limit limit, String owner) {}

  public List<String> partitions() {
    Partitions named = options.partition();
    return named == null ? List.of() : named.names();
  }

  public @Nullable String account() {
    return Objects.toString(options.account(), null);
  }

  /** The job's own QOS, or else the QOS that its account implies. */
  public Optional<String> qos(String partition) {
    return Optional.ofNullable(options.qos())
        .map(qos -> qos.text().toLowerCase(Locale.ROOT))
        .or(() -> cluster.association(account(), partition).map(Association::impliedQos));
  }

  /** The user's association in the partition, if it does not let the job's account use this QOS. */
  public Optional<Association> associationRefusing(String qos, String partition) {
    return cluster
        .association(account(), partition)
        .filter(each -> cluster.enforces(Cluster.Rule.QOS) && !each.qos().contains(qos));
  }

  public boolean qosHasFlag(String partition, String flag) {
    return qos(partition)
        .map(cluster.qos()::get)
        .filter(qos -> qos.flags().contains(flag))
        .isPresent();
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

  private List<Bound> boundsOf(Optional<String> qos) {
    return qos.map(cluster.qos()::get).stream()
        .flatMap(each -> each.limits().stream())
        .map(limit -> new Bound(limit, "the QOS `" + qos.orElseThrow() + "`"))
        .toList();
  }
}
