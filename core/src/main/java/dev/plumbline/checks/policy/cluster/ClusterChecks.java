package dev.plumbline.checks.policy.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Profile;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Partition;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.JobRequest;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that Slurm would accept the job and eventually start it. */
public final class ClusterChecks {
  private static final long LEAST_MEBIBYTES_PER_GPU = 8 << 10;

  private ClusterChecks() {}

  public static void check(JobRequest job, @Nullable String architecture, Findings findings) {
    Intent intent = job.intent();
    ClusterNames.check(job, findings);
    if (job.cluster().arraySize() == 0) {
      findings
          .report(
              Code.CLUSTER_LIMIT,
              intent.arrayTasks().place(),
              "this cluster has job arrays turned off: its `MaxArraySize` is 0")
          .help("ask its administrators to raise that, since each shard is a task of an array");
    }
    List<List<Objection>> byPartition =
        job.partitions().stream()
            .filter(job.cluster().partitions()::containsKey)
            .map(name -> objections(job, name, architecture, findings))
            .sorted(Comparator.comparingInt(List::size))
            .toList();
    // Unless the site is configured otherwise, one partition that accepts the job is enough.
    byPartition.stream()
        .limit(job.cluster().enforces(Cluster.Rule.ALL_PARTITIONS) ? byPartition.size() : 1)
        .flatMap(List::stream)
        .forEach(each ->
            findings
                .report(each.code(), each.place(), "{}", each.message())
                .given(intent.placeOfOption("partition"))
                .help("{}", help(each)));
    if (!findings.hasErrors()) {
      WatcherChecks.check(job, architecture, findings);
      job.partitions().forEach(name -> defaultMemory(job, name, findings));
    }
  }

  private static void defaultMemory(JobRequest job, String name, Findings findings) {
    Intent intent = job.intent();
    long gpus = intent.gpusAsked();
    Map<String, Long> each =
        requireNonNullElse(
            requireNonNull(job.cluster().partitions().get(name)).defaultMemory(), Map.of());
    // Replicas of one GPU each take the most CPUs.
    long mostCpus = intent.client().value().cpus() + gpus * ServerKind.cpus(1);
    long given =
        Demand.times(each.getOrDefault("gpu", 0L), gpus)
            + Demand.times(each.getOrDefault("cpu", 0L), mostCpus)
            + each.getOrDefault("node", 0L);
    if (given > 0
        && given < gpus * LEAST_MEBIBYTES_PER_GPU
        && Demand.of(intent).stream().noneMatch(demand -> demand.countsAs("mem"))) {
      findings
          .report(
              Code.CLUSTER_MEMORY,
              intent.placeOfOption("partition"),
              "the job asks for no memory, so the partition `{}` gives it at most {} for the servers on {}",
              name,
              Words.gibibytes(given),
              Words.count(gpus, "GPU"))
          .help(
              "set `scheduler.{}` in the profile: a server needs several GiB for each GPU, and more while it loads",
              intent.profile().value().gpuRequestMode() == Profile.GpuRequestMode.GRES
                  ? "mem_per_gpu"
                  : "memory");
    }
  }

  /** A default value has no line to report on, so the help text must name its key. */
  private static String help(Objection objection) {
    String key = objection.place().pointer().substring(1).replace('/', '.');
    return objection.place().isWritten() || objection.help().contains(key)
        ? objection.help()
        : objection.help() + ": set `" + key + "`";
  }

  private static List<Objection> objections(
      JobRequest job, String name, @Nullable String architecture, Findings findings) {
    Partition partition = requireNonNull(job.cluster().partitions().get(name));
    List<Objection> all = new ArrayList<>();
    new PartitionRules(job, name, partition, findings, all::add).check(architecture);
    if (Stream.of("qos", "account").map(job.intent()::placeOfOption).allMatch(findings::isValid)) {
      job.limits()
          .bounds(name)
          .forEach(bound -> LimitRules.objection(job.intent(), bound).ifPresent(all::add));
    }
    return all;
  }
}
