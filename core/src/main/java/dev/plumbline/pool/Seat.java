package dev.plumbline.pool;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Server;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedTopology;
import dev.plumbline.servers.ServerKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A place in a pool where one server of a deployment can run. Seats that have a GPU in common are
 * never in use together.
 *
 * @param replica the deployment's replica that runs here
 * @param gpus numbered across the pool's nodes. Without GPUs, the pool has one place for each of
 *     its {@code nodes}, and those are counted instead
 */
public record Seat(String alias, int replica, List<Integer> gpus) {
  public static List<Seat> of(ResolvedDeployment deployment) {
    ResolvedTopology topology = deployment.topology();
    Server server = deployment.authored().server();
    int joined = ServerKind.of(server).ranks(server);
    int lanes = topology.replicasPerNodeGroup();
    int onNode = Math.max(lanes, deployment.gpusPerNode());
    int width = onNode / lanes;
    List<Seat> seats = new ArrayList<>();
    for (int replica = 0; replica < topology.replicaCount(); replica += joined) {
      List<Integer> gpus = new ArrayList<>();
      for (int rank = 0; rank < topology.nodesPerReplica(); rank++) {
        int node = replica / lanes * topology.nodesPerReplica() + rank;
        int first = node * onNode + replica % lanes * width;
        IntStream.range(first, first + joined * width).forEach(gpus::add);
      }
      seats.add(new Seat(deployment.authored().modelAlias(), replica, List.copyOf(gpus)));
    }
    return seats;
  }

  /** The members of each pool among these deployments. */
  public static Collection<List<ResolvedDeployment>> pools(List<ResolvedDeployment> deployments) {
    return deployments.stream()
        .filter(each -> each.authored().resources().pool() != null)
        .collect(
            Collectors.groupingBy(
                each -> requireNonNull(each.authored().resources().pool()),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }
}
