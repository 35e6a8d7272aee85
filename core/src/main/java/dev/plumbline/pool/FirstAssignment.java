package dev.plumbline.pool;

import static java.util.Objects.requireNonNull;

import dev.plumbline.plan.ResolvedDeployment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The replicas with which each job starts its pools. A plan keeps the choice as it was made, so the
 * way of choosing may change.
 *
 * @param byAlias the replicas of each deployment that is in a pool, by its {@code model_alias}
 */
public record FirstAssignment(Map<String, List<Integer>> byAlias) {
  /**
   * Divides each pool as evenly as the replicas' sizes allow. Where the models do not fit together,
   * those that are asked first start first.
   *
   * @param asked the aliases in the order in which a record asks them
   */
  public static FirstAssignment choose(List<ResolvedDeployment> deployments, List<String> asked) {
    Map<String, List<Integer>> byAlias = new HashMap<>();
    for (List<ResolvedDeployment> members : Seat.pools(deployments)) {
      members.forEach(member -> byAlias.put(member.authored().modelAlias(), new ArrayList<>()));
      record Turn(int gpus, long order, Iterator<Seat> seats) {}
      Queue<Turn> turns =
          new PriorityQueue<>(Comparator.comparingInt(Turn::gpus).thenComparingLong(Turn::order));
      for (ResolvedDeployment member : members) {
        long firstUse = asked.stream().takeWhile(alias -> !member.authored().serves(alias)).count();
        turns.add(
            new Turn(0, firstUse * members.size() + turns.size(), Seat.of(member).iterator()));
      }
      Set<Integer> taken = new HashSet<>();
      while (!turns.isEmpty()) {
        Turn turn = turns.remove();
        while (turn.seats.hasNext()) {
          Seat seat = turn.seats.next();
          if (Collections.disjoint(taken, seat.gpus())) {
            taken.addAll(seat.gpus());
            requireNonNull(byAlias.get(seat.alias())).add(seat.replica());
            turns.add(new Turn(turn.gpus + seat.gpus().size(), turn.order, turn.seats));
            break;
          }
        }
      }
    }
    return new FirstAssignment(byAlias);
  }

  /** As a plan has it. */
  public static FirstAssignment in(List<ResolvedDeployment> deployments) {
    return new FirstAssignment(
        deployments.stream()
            .filter(each -> each.firstReplicas() != null)
            .collect(
                Collectors.toMap(
                    each -> each.authored().modelAlias(),
                    each -> requireNonNull(each.firstReplicas()),
                    (first, _) -> first)));
  }

  public ResolvedDeployment applyTo(ResolvedDeployment deployment) {
    return deployment.authored().resources().pool() == null
        ? deployment
        : deployment.startingWith(
            List.copyOf(byAlias.getOrDefault(deployment.authored().modelAlias(), List.of())));
  }

  /**
   * Whether each pool starts a replica, all such replicas exist, and no two of them have a GPU in
   * common.
   */
  public static boolean isPossible(List<ResolvedDeployment> deployments) {
    for (List<ResolvedDeployment> members : Seat.pools(deployments)) {
      List<Seat> seats =
          members.stream()
              .flatMap(member ->
                  Seat.of(member).stream().filter(seat -> member.startsFirst(seat.replica())))
              .toList();
      List<Integer> gpus = seats.stream().flatMap(seat -> seat.gpus().stream()).toList();
      if (seats.isEmpty()
          || seats.size() != members.stream().mapToInt(ResolvedDeployment::firstReplicaCount).sum()
          || Set.copyOf(gpus).size() != gpus.size()) {
        return false;
      }
    }
    return true;
  }
}
