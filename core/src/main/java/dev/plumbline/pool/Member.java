package dev.plumbline.pool;

import dev.plumbline.plan.ResolvedDeployment;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One model in a pool: the seats that it has, and what has been measured of its work. */
final class Member {
  /** With fewer answers, the cost of a request counts as unknown. */
  private static final int FEWEST_ANSWERS = 8;

  final String alias;

  /** The GPUs of one replica. */
  final int size;

  /** The seats that it could take. */
  final List<Seat> seats;

  /** The seats that it is to have, each with the time from which it was to have it. */
  final Map<Seat, Long> held = new LinkedHashMap<>();

  /** How long the latest of its replicas took from that time until it served. */
  long startMillis;

  /** When the latest of its replicas began to serve. */
  long servingSince;

  private final Set<Seat> serving = new HashSet<>();
  private double busyGpuMillis;
  private long answers;
  private long requests;
  private Period period = new Period(0);

  /** What has been seen since the last decision. */
  private static final class Period {
    final long requestsBefore;
    long millis;
    long fullMillis;
    double busyReplicaMillis;
    boolean hadRequests;
    boolean hadStart;

    Period(long requestsBefore) {
      this.requestsBefore = requestsBefore;
    }
  }

  Member(ResolvedDeployment deployment, long now) {
    this.alias = deployment.authored().modelAlias();
    this.seats = Seat.of(deployment);
    this.size = seats.getFirst().gpus().size();
    seats.stream()
        .filter(seat -> deployment.startsFirst(seat.replica()))
        .forEach(seat -> held.put(seat, now));
  }

  void observe(Pool.Replicas replicas, long now) {
    seats.removeIf(seat -> replicas.failed().contains(seat.replica()));
    held.keySet().removeIf(seat -> replicas.failed().contains(seat.replica()));
    serving.retainAll(held.keySet());
    // A sick replica is started again, which then counts as any other start.
    for (Seat sick :
        serving.stream().filter(seat -> !replicas.serving().contains(seat.replica())).toList()) {
      serving.remove(sick);
      held.put(sick, now);
    }
    held.forEach((seat, since) -> {
      if (replicas.serving().contains(seat.replica()) && serving.add(seat)) {
        startMillis = now - since;
        servingSince = now;
      }
    });
    period.hadStart |= isStarting();
  }

  void count(Demand demand, long millis) {
    requests = demand.requests();
    answers += demand.answers();
    busyGpuMillis += demand.use() * serving.size() * size * millis;
    period.millis += millis;
    period.fullMillis += demand.isFull() ? millis : 0;
    period.busyReplicaMillis += demand.use() * serving.size() * millis;
    period.hadRequests |= requests > 0;
  }

  void beginPeriod() {
    period = new Period(requests);
  }

  int gpus() {
    return held.size() * size;
  }

  long requests() {
    return requests;
  }

  boolean isStarting() {
    return !serving.containsAll(held.keySet());
  }

  /** Whether the period shows what its present replicas do. */
  boolean isSettled() {
    return !period.hadStart && !isStarting();
  }

  boolean hadRequests() {
    return period.hadRequests;
  }

  /** Whether it has requests that one more replica would take. */
  boolean wantsMore() {
    return requests > 0 && (serving.isEmpty() || 2 * period.fullMillis > period.millis);
  }

  /** The mean number of replicas that its requests filled in the period. */
  double load() {
    return period.busyReplicaMillis / Math.max(1, period.millis);
  }

  /** How many more requests wait with each millisecond. */
  double growth() {
    return (double) (requests - period.requestsBefore) / Math.max(1, period.millis);
  }

  boolean knowsItsCost() {
    return answers >= FEWEST_ANSWERS;
  }

  /** The GPU-milliseconds of one request. */
  double cost() {
    return busyGpuMillis / Math.max(1, answers);
  }
}
