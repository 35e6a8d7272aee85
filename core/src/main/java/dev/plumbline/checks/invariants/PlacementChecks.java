package dev.plumbline.checks.invariants;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.PlannedPorts;
import dev.plumbline.resolve.Slot;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.stream.Stream;

/** Whether the deployments fit together in one job. */
public final class PlacementChecks {
  private static final int MAX_NODES = 10_000;
  private static final int MAX_REPLICAS = 200_000;

  private PlacementChecks() {}

  public static void check(Intent intent, Findings findings) {
    if (intent.deployments().size() > PlannedPorts.PER_ROLE) {
      findings
          .report(
              Code.PORT_RANGE,
              intent.deploymentList(),
              "there are {} deployments, and ports for {}",
              intent.deployments().size(),
              PlannedPorts.PER_ROLE)
          .help("split the work into several runs");
      return;
    }
    List<Slot> slots = Slot.place(intent);
    SharedNodeChecks.check(slots, intent, findings);
    if (isWithinLimits(slots, intent, findings)) {
      localMachine(slots, intent, findings);
      metricsPort(slots, intent, findings);
    }
  }

  /** The settings that determine a slot's replica count. */
  public static List<Place> sizeOf(Slot slot, Intent intent) {
    return List.of(
        slot.located().at("resources"),
        slot.located().at("topology"),
        intent.gpusPerNode().place());
  }

  private static boolean isWithinLimits(List<Slot> slots, Intent intent, Findings findings) {
    long replicas = 0;
    for (Slot slot : slots) {
      long lanes = slot.earlierLanes() + slot.lanes();
      replicas += slot.replicas();
      if (slot.endNode() > MAX_NODES) {
        findings
            .report(
                Code.LIMIT,
                slot.located().at("resources", "nodes"),
                "this brings one job to {} nodes, and the limit is {}",
                slot.endNode(),
                MAX_NODES)
            .help("use fewer nodes in each job, and more shards in `array_tasks.count`");
      } else if (lanes > PlannedPorts.PER_ROLE) {
        findings
            .report(
                Code.PORT_RANGE,
                slot.located().at("topology", "tensor_parallel"),
                "this brings one node to {} replicas, and it has ports for {}",
                lanes,
                PlannedPorts.PER_ROLE)
            .beside(intent.gpusPerNode().place(), "the GPUs are counted here")
            .given(sizeOf(slot, intent))
            .help("raise `topology.tensor_parallel`, or correct the number of GPUs");
      } else if (replicas > MAX_REPLICAS) {
        findings
            .report(
                Code.LIMIT,
                slot.located().at("resources", "nodes"),
                "this brings one job to {} replicas, and the limit is {}",
                replicas,
                MAX_REPLICAS)
            .given(sizeOf(slot, intent))
            .help("use fewer nodes in each job, and more shards in `array_tasks.count`");
      } else {
        continue;
      }
      return false;
    }
    return true;
  }

  /** Servers on CPUs can all share this machine, but its GPUs can be allocated only once. */
  private static void localMachine(List<Slot> slots, Intent intent, Findings findings) {
    if (!intent.platform().hasNodes() && intent.gpusPerNode().value() > 0) {
      slots.stream()
          .filter(slot -> slot.endNode() > 1)
          .findFirst()
          .ifPresent(slot ->
              findings
                  .report(
                      Code.LOCAL_ONE_NODE,
                      slot.located().at("resources", "nodes"),
                      "this needs the GPUs of a second node, and a local run has only this machine")
                  .beside(intent.profile().at("scheduler", "type"), "the scheduler is local")
                  .given(intent.inEveryDeployment("resources"))
                  .given(intent.gpusPerNode().place())
                  .help(
                      "give the deployments the same `pool` with one node, or the same `shared_node`; or use a Slurm profile"));
    }
  }

  private static void metricsPort(List<Slot> slots, Intent intent, Findings findings) {
    Integer wanted = intent.invocation().value().runConfig().value().otelMetricsPort();
    if (wanted == null) {
      return;
    }
    slots.stream()
        .flatMap(slot ->
            Stream.concat(
                Stream.of(PlannedPorts.endpoint(slot)), PlannedPorts.ofServers(slot).stream()))
        .filter(port -> port.nodeIndex() == 0 && port.port() == wanted)
        .findFirst()
        .ifPresent(port ->
            findings
                .report(
                    Code.OTEL_PORT,
                    intent.invocation().at("run_config", "otel_metrics_port"),
                    "port {} is taken on the client's node, by `{}`",
                    wanted,
                    port.name())
                .given(sizeOf(slots.getFirst(), intent))
                .help("choose a port outside 17000 to 19999, such as 9464"));
  }
}
