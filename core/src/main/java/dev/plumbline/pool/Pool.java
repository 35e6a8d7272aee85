package dev.plumbline.pool;

import static java.util.Objects.requireNonNull;

import dev.plumbline.plan.ResolvedDeployment;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/**
 * Decides which model has which GPUs of a pool while a job runs. The same observations at the same
 * times give the same decisions.
 *
 * <p>Work is measured in GPU time, and a move is weighed against the measured time of a start. GPUs
 * move for two reasons. A model that does not fill them {@linkplain #giveAwayIdleGpus gives them
 * to} one that has more work than GPUs. And a model whose waiting work has grown to a whole turn
 * {@linkplain #beginTurn takes some} from the others. Where only one model fits at a time, these
 * same rules make the models take turns.
 */
public final class Pool {
  /** A turn lasts so many starts, so that starts take a twentieth of the time at most. */
  private static final int STARTS_IN_A_TURN = 20;

  /** A job must also finish some rows before its time limit. */
  private static final int FEWEST_TURNS_IN_A_JOB = 4;

  /** Giving GPUs away and taking them back costs two starts, and must gain twice that. */
  private static final int STARTS_TO_GAIN = 4;

  private static final int DECISIONS_IN_A_START = 10;
  private static final long SHORTEST_PERIOD_MILLIS = 500;
  private static final long SHORTEST_START_MILLIS = 1000;

  /** More replicas than a member can have, for one that gives none away. */
  private static final int ALL = Integer.MAX_VALUE;

  private final List<Member> members;
  private final long jobMillis;
  private long periodMillis;
  private long workedMillis;

  /** The state of one member's replicas, by their numbers. A failed one is never started again. */
  public record Replicas(Set<Integer> serving, Set<Integer> failed) {}

  /** It begins with the plan's first assignment. {@code now} is in milliseconds. */
  public Pool(List<ResolvedDeployment> deployments, long jobMillis, long now) {
    this.members = deployments.stream().map(each -> new Member(each, now)).toList();
    this.jobMillis = jobMillis;
  }

  /** The replicas that each member should have, by its {@code model_alias}. */
  public Map<String, Set<Integer>> assignment() {
    Map<String, Set<Integer>> replicas = new LinkedHashMap<>();
    members.forEach(member ->
        replicas.put(
            member.alias,
            member.held.keySet().stream()
                .map(Seat::replica)
                .collect(Collectors.toCollection(TreeSet::new))));
    return replicas;
  }

  public void observe(Function<String, Replicas> replicas, long now) {
    members.forEach(member -> member.observe(replicas.apply(member.alias), now));
  }

  /**
   * Takes what the models were asked in the last {@code millis}, and may change the assignment.
   *
   * @param room how many more records can begin, even if none ends
   */
  public void step(Map<String, Demand> demands, long room, long millis, long now) {
    members.forEach(
        member -> member.count(demands.getOrDefault(member.alias, Demand.NONE), millis));
    periodMillis += millis;
    workedMillis += millis;
    if (periodMillis < Math.max(SHORTEST_PERIOD_MILLIS, start() / DECISIONS_IN_A_START)) {
      return;
    }
    List<Member> takers =
        members.stream()
            .filter(Member::wantsMore)
            .sorted(
                Comparator.<Member>comparingDouble(
                        member -> -work(member) / (member.gpus() + member.size))
                    .thenComparing(Member::requests, Comparator.reverseOrder()))
            .toList();
    boolean hasMoved = giveAwayIdleGpus(takers, room, now);
    for (Member taker : takers) {
      hasMoved = hasMoved || beginTurn(taker, room, now);
    }
    periodMillis = 0;
    members.forEach(Member::beginPeriod);
  }

  /**
   * The takers get one replica each in turn, while the work that they have in view outlasts its
   * start. One that is running must also make up for the giver's return.
   */
  private boolean giveAwayIdleGpus(List<Member> takers, long room, long now) {
    Map<Member, Integer> needed = new HashMap<>();
    members.forEach(
        member -> needed.put(member, takers.contains(member) ? ALL : needed(member, room)));
    Set<Member> running =
        takers.stream()
            .filter(taker -> taker.gpus() > 0 && !taker.isStarting())
            .collect(Collectors.toSet());
    boolean hasMoved = false;
    for (Queue<Member> queue = new ArrayDeque<>(takers); !queue.isEmpty(); ) {
      Member taker = queue.remove();
      boolean pays =
          taker.gpus() == 0
              || cost(taker) * (taker.requests() + room) / (taker.gpus() + taker.size)
                  > (running.contains(taker) ? 2 : 1) * start();
      ToIntFunction<Member> kept =
          giver ->
              Math.max(
                  requireNonNull(needed.get(giver)),
                  keepsItsLast(giver, running.contains(taker), now) ? 1 : 0);
      if (pays && takeSeat(taker, kept, now)) {
        queue.add(taker);
        hasMoved = true;
      }
    }
    return hasMoved;
  }

  /**
   * The replicas that a member's load fills. It gives up one that is only partly filled if the work
   * that then piles up can wait long enough to pay for the two moves.
   */
  private int needed(Member member, long room) {
    if (!member.isSettled() || (member.hadRequests() && !member.knowsItsCost())) {
      return member.held.size();
    }
    double part = member.load() % 1;
    double pile = Math.min((double) turn(), member.cost() * room / 2 / member.size);
    boolean pays = (1 - part) * pile > part * STARTS_TO_GAIN * start();
    return (int) (pays ? Math.floor(member.load()) : Math.ceil(member.load()));
  }

  /**
   * Takes GPUs in proportion to how fast the taker's work grows, from members with less waiting
   * work.
   */
  private boolean beginTurn(Member taker, long room, long now) {
    double each = work(taker) / (taker.gpus() + taker.size);

    // If the others ran out of new records, all their GPUs would have to move at once.
    boolean fillsTheRoom = room < taker.requests() / 4 && each > STARTS_TO_GAIN * start();
    if (taker.isStarting() || taker.growth() <= 0 || (each < turn() && !fillsTheRoom)) {
      return false;
    }
    ToIntFunction<Member> kept = giver -> keptInATurn(giver, each, now);
    double lacking = taker.growth() * cost(taker);
    int others = members.stream().mapToInt(Member::gpus).sum() - taker.gpus();
    int before = taker.gpus();
    boolean hasSeat = true;
    while (hasSeat && taker.gpus() - before < lacking * others / (lacking + others)) {
      hasSeat = takeSeat(taker, kept, now);
    }
    return taker.gpus() > before;
  }

  /**
   * Takes the seat that stops the fewest GPUs, and leaves each other member the replicas that it
   * must keep.
   */
  private boolean takeSeat(Member taker, ToIntFunction<Member> kept, long now) {
    Map<Integer, Seat> holders = new HashMap<>();
    members.forEach(member ->
        member.held.keySet().forEach(seat -> seat.gpus().forEach(gpu -> holders.put(gpu, seat))));
    Function<Seat, List<Seat>> inTheWay =
        seat -> seat.gpus().stream().map(holders::get).filter(Objects::nonNull).distinct().toList();
    Optional<Seat> chosen =
        taker.seats.reversed().stream()
            .filter(seat ->
                !taker.held.containsKey(seat)
                    && members.stream()
                        .allMatch(giver -> canGive(giver, inTheWay.apply(seat), kept)))
            .min(
                Comparator.comparingInt(seat ->
                    inTheWay.apply(seat).stream().mapToInt(other -> other.gpus().size()).sum()));
    chosen.ifPresent(seat -> {
      members.forEach(giver -> inTheWay.apply(seat).forEach(giver.held::remove));
      taker.held.put(seat, now);
    });
    return chosen.isPresent();
  }

  /**
   * A taker that is not running may have little to do, so it gets only a last replica that is
   * wholly idle. For one that is running and full, the giver only gets time for its first requests
   * to come.
   */
  private boolean keepsItsLast(Member giver, boolean isTakerRunning, long now) {
    return isTakerRunning
        ? Math.min(now - giver.servingSince, workedMillis) < 2 * start()
        : giver.hadRequests();
  }

  /**
   * {@code takersWork} is for each GPU. A last replica goes only for a whole turn, and after it has
   * had one.
   */
  private int keptInATurn(Member giver, double takersWork, long now) {
    if (!giver.isSettled() || work(giver) >= takersWork * giver.gpus()) {
      return ALL;
    }
    return takersWork >= turn() && now - giver.servingSince >= turn() ? 0 : 1;
  }

  private static boolean canGive(Member giver, List<Seat> seats, ToIntFunction<Member> kept) {
    long own = seats.stream().filter(giver.held::containsKey).count();
    return own == 0 || giver.held.size() - own >= kept.applyAsInt(giver);
  }

  /** In GPU-milliseconds. */
  private double work(Member member) {
    return cost(member) * member.requests();
  }

  /**
   * A model that has not been measured counts as the dearest. So its first turn comes early, and
   * shows that it works.
   */
  private double cost(Member member) {
    return member.knowsItsCost()
        ? member.cost()
        : members.stream().mapToDouble(Member::cost).max().orElseThrow();
  }

  /**
   * From a decision until the new replica serves, so it includes the wait for the old one's
   * answers.
   */
  private long start() {
    return Math.max(
        SHORTEST_START_MILLIS,
        members.stream().mapToLong(member -> member.startMillis).max().orElseThrow());
  }

  private long turn() {
    return Math.clamp(
        jobMillis / FEWEST_TURNS_IN_A_JOB, STARTS_TO_GAIN * start(), STARTS_IN_A_TURN * start());
  }
}
