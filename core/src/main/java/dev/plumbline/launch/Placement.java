package dev.plumbline.launch;

import dev.plumbline.plan.ResolvedPlan;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Where a job runs, which is known only once it is running.
 *
 * @param job the scheduler's id of the job
 * @param hosts the scheduler's name for each of the job's nodes
 * @param addresses where the other nodes reach each node
 * @param ports for each planned port, the free port that is actually used
 */
public record Placement(
    String job,
    List<String> hosts,
    List<String> addresses,
    Map<ServerProcess.Address, Integer> ports) {
  private static final String LOOPBACK = "127.0.0.1";

  /** Placeholder values, for showing a plan before there is a job. */
  public static Placement example(ResolvedPlan plan) {
    return new Placement("JOB", numbered("NODE", plan), numbered("ADDRESS", plan), Map.of());
  }

  public int port(ServerProcess.Address planned) {
    return ports.getOrDefault(planned, planned.port());
  }

  /** The address at which the first node, which runs the client, reaches {@code node}. */
  public String reach(int node) {
    return node == 0 ? LOOPBACK : addresses.get(node);
  }

  String listen(int node) {
    return node == 0 ? LOOPBACK : "0.0.0.0";
  }

  private static List<String> numbered(String word, ResolvedPlan plan) {
    return IntStream.range(0, plan.nodeCount()).mapToObj(node -> word + node).toList();
  }
}
