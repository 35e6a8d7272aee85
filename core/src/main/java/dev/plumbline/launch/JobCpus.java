package dev.plumbline.launch;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.Limit;
import dev.plumbline.lock.Partition;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.JobLimits;
import dev.plumbline.servers.ServerKind;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How many CPUs a job asks for on each node: the client's, and as many for the servers as the
 * cluster allows.
 */
public final class JobCpus {
  private JobCpus() {}

  /**
   * The number that keeps servers on GPUs from waiting for the CPU. Servers on CPUs share the
   * client's.
   */
  public static int wanted(ResolvedPlan plan) {
    int[] forServers = new int[plan.nodeCount()];
    for (List<ServerProcess> processes :
        ServerProcess.allOf(plan).stream()
            .collect(Collectors.groupingBy(each -> each.deployment().deploymentId()))
            .values()) {
      // A pool's nodes have no other servers, and its members share their GPUs.
      boolean isInPool = processes.getFirst().deployment().firstReplicas() != null;
      processes.stream()
          .filter(process -> process.gpus() > 0)
          .collect(
              Collectors.toMap(
                  ServerProcess::node, process -> ServerKind.cpus(process.gpus()), Integer::sum))
          .forEach((node, cpus) ->
              forServers[node] =
                  isInPool ? Math.max(forServers[node], cpus) : forServers[node] + cpus);
    }
    return Math.clamp(
        (long) plan.client().authored().cpus() + IntStream.of(forServers).max().orElse(0),
        1,
        Integer.MAX_VALUE);
  }

  /** Never fewer than the client's, which the compiler has checked. */
  public static int on(Cluster cluster, ResolvedPlan plan) {
    JobLimits limits = new JobLimits(plan.submission().options(), cluster);
    long allowed =
        limits.partitions().stream().mapToLong(name -> allowed(name, limits, plan)).min().orElse(0);
    return Math.clamp(allowed, plan.client().authored().cpus(), wanted(plan));
  }

  private static long allowed(String name, JobLimits limits, ResolvedPlan plan) {
    Partition partition = limits.cluster().partitions().get(name);
    if (partition == null) {
      return 0;
    }
    // Where memory is given for each CPU, a limit on memory also limits the CPUs.
    boolean asksForMemory =
        limits.options().memory() != null
            || plan.selectedProfile().profile().scheduler().memPerGpu() != null;
    long memoryPerCpu =
        asksForMemory
            ? 0
            : requireNonNullElse(partition.defaultMemory(), Map.<String, Long>of())
                .getOrDefault("cpu", 0L);
    LongUnaryOperator cpusForMemory =
        memory -> memoryPerCpu == 0 ? Long.MAX_VALUE : memory / memoryPerCpu;

    // Taking more than its GPUs' share of a node would leave the other GPUs without CPUs.
    int gpus = plan.resolvedGpusPerNode();
    long most =
        partition.nodes().stream()
            .filter(kind -> kind.amountOf(Gres.GPU, null) >= Math.max(1, gpus))
            .mapToLong(kind ->
                Math.min(kind.cpus(), cpusForMemory.applyAsLong(kind.memory()))
                    * gpus
                    / kind.amountOf(Gres.GPU, null))
            .min()
            .orElse(0);
    most = Math.min(most, requireNonNullElse(partition.maxCpusPerNode(), most));
    most =
        Math.min(
            most,
            cpusForMemory.applyAsLong(
                requireNonNullElse(partition.maxMemoryPerNode(), Long.MAX_VALUE)));
    for (JobLimits.Bound bound : limits.bounds(name)) {
      long onNode = onEachNode(bound.limit(), plan);
      most =
          Math.min(
              most,
              switch (String.valueOf(bound.limit().resource())) {
                case "cpu" -> onNode;
                case "mem" -> cpusForMemory.applyAsLong(onNode);
                case "billing" -> 0; // What a CPU is billed is not known here.
                default -> most;
              });
    }
    return most;
  }

  private static long onEachNode(Limit limit, ResolvedPlan plan) {
    return switch (limit.kind()) {
      case MIN_TRES -> Long.MAX_VALUE;
      case MAX_TRES_PER_NODE -> limit.value();
      case MAX_TRES_MINUTES ->
          limit.value() / plan.nodeCount() / (plan.submission().timeLimit().billedSeconds() / 60);
      default -> limit.value() / plan.nodeCount();
    };
  }
}
