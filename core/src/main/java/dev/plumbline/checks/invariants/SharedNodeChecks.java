package dev.plumbline.checks.invariants;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.Slot;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.text.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** How the deployments on one node divide its GPUs. */
final class SharedNodeChecks {
  private SharedNodeChecks() {}

  static void check(List<Slot> slots, Intent intent, Findings findings) {
    slots.stream()
        .filter(slot ->
            slot.deployment().resources().isPartOfNode()
                && slot.endGpu() > intent.gpusPerNode().value())
        .forEach(slot -> overflow(slot, intent, findings));
    Map<Long, List<Slot>> nodes = new LinkedHashMap<>();
    slots.stream()
        .filter(Slot::isShared)
        .forEach(slot -> nodes.computeIfAbsent(slot.firstNode(), _ -> new ArrayList<>()).add(slot));
    for (List<Slot> members : nodes.values()) {
      // Report only the first deployment that overflows: later ones may fit once it is fixed.
      members.stream()
          .filter(member -> member.endGpu() > intent.gpusPerNode().value())
          .findFirst()
          .ifPresent(member -> overflow(member, intent, findings));
      overlap(members, intent, findings);
      idle(members, intent, findings);
    }
  }

  private static void overflow(Slot slot, Intent intent, Findings findings) {
    int gpus = intent.gpusPerNode().value();
    findings
        .report(
            Code.SHARED_BUDGET,
            slot.located().at("resources", "gpus_per_node"),
            "this deployment would take GPUs {} to {}, and the node's last is {}",
            slot.firstGpu(),
            slot.endGpu() - 1,
            gpus - 1)
        .beside(intent.gpusPerNode().place(), "a node has {}", Words.count(gpus, "GPU"))
        .given(intent.inEveryDeployment("resources"))
        .help(
            "free {} on the node, or give this deployment another",
            Words.count(slot.endGpu() - gpus, "GPU"));
  }

  /**
   * The most heavily used GPU is always the first GPU of some member, so only those GPUs are
   * summed.
   */
  private static void overlap(List<Slot> members, Intent intent, Findings findings) {
    List<BigDecimal> shares =
        members.stream()
            .map(member -> member.deployment().server())
            .map(server -> BigDecimal.valueOf(ServerKind.of(server).memoryShare(server)))
            .toList();
    Set<Integer> blamed = new HashSet<>();
    for (long gpu : new TreeSet<>(members.stream().map(Slot::firstGpu).toList())) {
      BigDecimal claimed = BigDecimal.ZERO;
      Slot earlier = null;
      for (int i = 0; i < members.size(); i++) {
        Slot member = members.get(i);
        if (gpu < member.firstGpu() || gpu >= member.endGpu()) {
          continue;
        }
        claimed = claimed.add(shares.get(i));
        if (earlier != null && claimed.compareTo(BigDecimal.ONE) > 0 && blamed.add(i)) {
          findings
              .report(
                  Code.GPU_OVERLAP,
                  member.located().at("resources", "gpu_start_index"),
                  "the servers on GPU {} claim {}% of its memory",
                  gpu,
                  claimed.movePointRight(2).stripTrailingZeros().toPlainString())
              .showing(
                  earlier.located().at("resources"),
                  "`{}` has GPUs {} to {}",
                  earlier.deployment().modelAlias(),
                  earlier.firstGpu(),
                  earlier.endGpu() - 1)
              .given(intent.inEveryDeployment("resources"))
              .given(
                  member.located().at("server", "extra_args"),
                  earlier.located().at("server", "extra_args"))
              .help(
                  "use other GPUs, or give each a `--gpu-memory-utilization` (0.9 by default) so that they add up to 1 at most");
        }
        earlier = member;
      }
    }
  }

  private static void idle(List<Slot> members, Intent intent, Findings findings) {
    long used = 0;
    long reached = 0;
    for (Slot member : members.stream().sorted(Comparator.comparingLong(Slot::firstGpu)).toList()) {
      used += Math.max(0, member.endGpu() - Math.max(reached, member.firstGpu()));
      reached = Math.max(reached, member.endGpu());
    }
    int gpus = intent.gpusPerNode().value();
    if (used < gpus && intent.platform().chargesForIdleGpus()) {
      findings
          .report(
              Code.IDLE_GPUS,
              members.getLast().located().at("resources", "gpus_per_node"),
              "each job pays for the {} of this node, and leaves {} idle",
              Words.count(gpus, "GPU"),
              gpus - used)
          .beside(intent.gpusPerNode().place(), "the GPUs are counted here")
          .given(intent.inEveryDeployment("resources"))
          .help("give the rest to a deployment on the node, which turns them into more replicas");
    }
  }
}
