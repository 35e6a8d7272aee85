package dev.plumbline.launch;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedPlan;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What only a running job knows.
 *
 * @param hosts the name of each of its nodes
 * @param ports the one that was free in place of each that is planned
 * @param hubCache the folder on the nodes in which models from the Hub are kept
 */
public record Placement(
    List<String> hosts, Map<ServerProcess.Address, Integer> ports, AbsolutePath hubCache) {
  private static final String LOOPBACK = "127.0.0.1";

  /** For showing a plan before there is a job. */
  public static Placement imagined(ResolvedPlan plan) {
    return new Placement(
        IntStream.range(0, plan.nodeCount()).mapToObj(node -> "NODE" + node).toList(),
        Map.of(),
        new AbsolutePath("/HUB_CACHE"));
  }

  public int port(ServerProcess.Address planned) {
    return ports.getOrDefault(planned, planned.port());
  }

  /** How the first node, which has the client, reaches a node. */
  public String reach(int node) {
    return node == 0 ? LOOPBACK : hosts.get(node);
  }

  String listen(int node) {
    return node == 0 ? LOOPBACK : "0.0.0.0";
  }
}
