package dev.plumbline.checks.policy.cluster;

import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Limit;
import dev.plumbline.lock.Partition;
import dev.plumbline.platform.WatcherRequest;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.JobLimits;
import dev.plumbline.resolve.JobRequest;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Warns of a watcher that would never start, or could not submit. {@code plumb run} needs no
 * watcher, so neither is an error.
 */
record WatcherChecks(Intent intent, WatcherRequest watcher, JobLimits limits, Findings findings) {
  static void check(JobRequest job, @Nullable String architecture, Findings findings) {
    Intent intent = job.intent();
    WatcherRequest watcher =
        WatcherRequest.of(
            intent.profile().value(),
            intent.submission().value().withDefaults(job.options()),
            intent.client().value(),
            job.cpuPartition(architecture));
    WatcherChecks checks =
        new WatcherChecks(
            intent, watcher, new JobLimits(watcher.options(), job.cluster()), findings);
    checks.limits.partitions().forEach(checks::start);
    job.partitions().forEach(checks::submission);
  }

  private void start(String name) {
    Cluster cluster = limits.cluster();
    Partition partition = cluster.partitions().get(name);
    if (partition == null) {
      return;
    }
    Optional<String> qos = limits.qos(name);
    if (partition.closed() != null) {
      warn(
          "partition",
          "the partition `" + name + "` has `" + partition.closed() + "`",
          "another partition");
    } else if (qos.isPresent()
        && (!partition.jobQos().admits(qos.get())
            || limits.associationRefusing(qos.get(), name).isPresent())) {
      warn(
          "qos",
          "it may not use the QOS `" + qos.get() + "` in the partition `" + name + "`",
          "another QOS");
    }
    if (partition.maxSeconds() != null && !limits.qosHasFlag(name, "PartitionTimeLimit")) {
      time(partition.maxSeconds(), "the `MaxTime` of the partition `" + name + "`");
    }
    for (JobLimits.Bound bound : limits.bounds(name)) {
      Limit limit = bound.limit();
      String setting = "the `" + limit.kind().slurmName() + "` of " + bound.owner();
      if (limit.kind() == Limit.Kind.MAX_WALL) {
        time(limit.value(), setting);
      } else if (limit.kind() == Limit.Kind.MIN_TRES
          && "gres/gpu".equals(limit.resource())
          && watcher.gpus() < limit.value()) {
        warn(
            "gpus",
            setting + " is " + Words.count(limit.value(), "GPU"),
            limit.value() + ", or give it a `partition` and `qos` for jobs without GPUs");
      }
    }
  }

  private void time(long mostSeconds, String setting) {
    if (watcher.timeLimit().billedSeconds() > mostSeconds) {
      warn(
          "time_limit",
          "it asks for "
              + Words.duration(watcher.timeLimit().billedSeconds())
              + ", and "
              + setting
              + " is "
              + Words.duration(mostSeconds),
          TimeLimit.withDays(mostSeconds));
    }
  }

  private void submission(String name) {
    Partition partition = limits.cluster().partitions().get(name);
    if (partition != null && partition.submitHosts() != null) {
      findings
          .report(
              Code.CLUSTER_WATCHER,
              intent.placeOfOption("partition"),
              "the watcher may be unable to submit retries: the partition `{}` takes jobs only from `{}`",
              name,
              partition.submitHosts())
          .help(
              "`plumb doctor` tries it; if it cannot, keep `plumb run` running, or ask the administrators to add the watcher's nodes to `AllocNodes`");
    }
  }

  private void warn(String key, String reason, String value) {
    Place own = intent.profile().at("watcher", key);
    findings
        .report(
            Code.CLUSTER_WATCHER,
            own.isWritten() ? own : intent.profile().at("scheduler"),
            "the watcher, which retries and merges after `plumb submit`, would never start: {}",
            reason)
        .help("set the profile's `watcher.{}` to {}", key, value);
  }
}
