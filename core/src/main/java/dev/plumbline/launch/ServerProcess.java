package dev.plumbline.launch;

import dev.plumbline.config.Server;
import dev.plumbline.plan.Port;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.ResolvedTopology;
import dev.plumbline.servers.ServerKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server process of a job: one rank of one replica. Only rank 0 takes requests.
 *
 * @param firstGpu a position among the GPUs that the job has on the node
 * @param http where the replica listens; {@code rendezvous} is where its ranks connect to each
 *     other
 * @param internal the first of a block of ports for the process's own use
 */
public record ServerProcess(
    ResolvedDeployment deployment,
    int replica,
    int rank,
    int node,
    int firstGpu,
    int gpus,
    Address http,
    @Nullable Address rendezvous,
    Address internal) {
  public static final int FIRST_INTERNAL_PORT = 20_000;
  public static final int INTERNAL_PORTS = 32;

  /** A planned port on a node. The job uses another port if this port is not free. */
  public record Address(int node, int port) {
    static Address of(Port port) {
      return new Address(port.nodeIndex(), port.port());
    }
  }

  /** In the order of deployment, replica and rank. */
  public static List<ServerProcess> allOf(ResolvedPlan plan) {
    List<ServerProcess> all = new ArrayList<>();
    int[] onNode = new int[plan.nodeCount()];
    for (ResolvedDeployment deployment : plan.deployments()) {
      ResolvedTopology topology = deployment.topology();
      Server server = deployment.authored().server();
      int joined = ServerKind.of(server).ranks(server);
      for (int replica = 0; replica < topology.replicaCount(); replica += joined) {
        Address http = Address.of(deployment.ports().get(replica));
        Address rendezvous =
            topology.nodesPerReplica() == 1
                ? null
                : Address.of(deployment.ports().get(topology.replicaCount() + replica));
        ResolvedDeployment.Replica lane =
            deployment.replicasOn(http.node).get(replica % topology.replicasPerNodeGroup());
        for (int rank = 0; rank < topology.nodesPerReplica(); rank++) {
          int node = http.node + rank;
          Address internal =
              new Address(node, FIRST_INTERNAL_PORT + INTERNAL_PORTS * onNode[node]++);
          all.add(
              new ServerProcess(
                  deployment,
                  replica,
                  rank,
                  node,
                  lane.firstGpu(),
                  lane.gpus() * joined,
                  http,
                  rendezvous,
                  internal));
        }
      }
    }
    return all;
  }

  /** Such as {@code server-0-1}, or {@code server-0-1-rank-1}. */
  public String name() {
    return "server-"
        + deployment.deploymentId().text().replaceFirst("^\\D+0*(?=\\d)", "")
        + "-"
        + replica
        + (rank == 0 ? "" : "-rank-" + rank);
  }

  public Server server() {
    return deployment.authored().server();
  }

  /** The first replica starts before the others, so that they find the model in the caches. */
  public long delaySeconds() {
    long position =
        deployment.firstReplicas() == null ? replica : deployment.firstReplicas().indexOf(replica);
    return position <= 0
        ? 0
        : server().leadBootStandoff().seconds() + position * server().rankLaunchStagger().seconds();
  }

  /**
   * Such servers must start one after another, since each sizes its cache by the memory that it
   * finds free.
   */
  public boolean sharesGpuWith(ServerProcess other) {
    return node == other.node
        && firstGpu < other.firstGpu + other.gpus
        && other.firstGpu < firstGpu + gpus;
  }

  /** The ports that this process itself listens on. */
  public List<Address> addresses() {
    return rank > 0
        ? List.of(internal)
        : Stream.of(Stream.of(http, internal), Stream.ofNullable(rendezvous))
            .flatMap(each -> each)
            .toList();
  }
}
