package dev.plumbline.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Resources;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.shape.Located;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where one deployment is placed in the job. This is pure arithmetic, so the checks can ask for the
 * slots of a huge or invalid run without anything being allocated.
 *
 * @param gpus on each of its nodes; 0 for servers on CPUs
 * @param lanes the number of its replicas on each node
 * @param earlierLanes the replicas that earlier deployments have on its node
 */
public record Slot(
    int index,
    Located<Deployment> located,
    long firstNode,
    int nodes,
    long firstGpu,
    int gpus,
    int lanes,
    long earlierLanes) {
  /**
   * Deployments take nodes in the run file's order. A shared node or a pool is taken by its first
   * member.
   */
  public static List<Slot> place(Intent intent) {
    record SharedNode(long node, long nextGpu, long lanes) {}
    // Without GPUs, a local run has every replica on this one machine, each with a port of its own.
    boolean oneMachine = !intent.platform().hasNodes() && intent.gpusPerNode().value() == 0;
    Map<String, SharedNode> shared = new HashMap<>();
    record PoolStart(long node, long lanes) {}
    Map<Identifier, PoolStart> pools = new HashMap<>();
    List<Slot> slots = new ArrayList<>();
    long nextNode = 0;
    for (Located<Deployment> deployment : intent.deployments()) {
      Resources resources = deployment.value().resources();
      int gpus = requireNonNullElse(resources.gpusPerNode(), intent.gpusPerNode().value());
      int lanes =
          gpus > 0
              ? gpus / intent.tensorParallel().get(slots.size())
              : oneMachine ? resources.nodes() : 1;
      if (resources.sharedNode() == null && !oneMachine) {
        PoolStart first = pools.getOrDefault(resources.pool(), new PoolStart(nextNode, 0));
        slots.add(
            new Slot(
                slots.size(),
                deployment,
                first.node,
                resources.nodes(),
                0,
                gpus,
                lanes,
                first.lanes));
        if (resources.pool() != null) {
          pools.put(resources.pool(), new PoolStart(first.node, first.lanes + lanes));
        }
        nextNode = Math.max(nextNode, first.node + resources.nodes());
        continue;
      }
      String name = resources.sharedNode() == null ? "" : resources.sharedNode().text();
      SharedNode node = shared.get(name);
      if (node == null) {
        node = new SharedNode(nextNode++, 0, 0);
      }
      long firstGpu = resources.gpuStartIndex() == null ? node.nextGpu : resources.gpuStartIndex();
      slots.add(
          new Slot(slots.size(), deployment, node.node, 1, firstGpu, gpus, lanes, node.lanes));
      shared.put(
          name,
          new SharedNode(node.node, Math.max(node.nextGpu, firstGpu + gpus), node.lanes + lanes));
    }
    return slots;
  }

  public Deployment deployment() {
    return located.value();
  }

  public boolean isShared() {
    return deployment().resources().sharedNode() != null;
  }

  public long endNode() {
    return firstNode + nodes;
  }

  public long endGpu() {
    return firstGpu + gpus;
  }

  /** The sets of nodes that replicas span. */
  public int groups() {
    return nodes / deployment().topology().nodesPerReplica();
  }

  public long replicas() {
    return (long) groups() * lanes;
  }
}
