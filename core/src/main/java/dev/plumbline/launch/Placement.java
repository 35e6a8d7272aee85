package dev.plumbline.launch;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedPlan;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Host names, ports and paths that are known only once a job is running.
 *
 * @param hosts the name of each of the job's nodes
 * @param ports for each planned port, the free port that is actually used
 * @param hubCache the folder on the nodes in which models from the Hub are kept
 */
public record Placement(
    List<String> hosts, Map<ServerProcess.Address, Integer> ports, AbsolutePath hubCache) {
  private static final String LOOPBACK = "127.0.0.1";

  /** Placeholder values, for showing a plan before there is a job. */
  public static Placement example(ResolvedPlan plan) {
    return new Placement(
        IntStream.range(0, plan.nodeCount()).mapToObj(node -> "NODE" + node).toList(),
        Map.of(),
        new AbsolutePath("/HUB_CACHE"));
  }

  public int port(ServerProcess.Address planned) {
    return ports.getOrDefault(planned, planned.port());
  }

  /** The address at which the first node, which runs the client, reaches {@code node}. */
  public String reach(int node) {
    return node == 0 ? LOOPBACK : hosts.get(node);
  }

  String listen(int node) {
    return node == 0 ? LOOPBACK : "0.0.0.0";
  }
}
