package dev.plumbline.pace;

import dev.plumbline.journal.ModelTime;
import dev.plumbline.journal.ModelTime.Cause;
import dev.plumbline.journal.ModelTime.Limit;
import dev.plumbline.pool.Demand;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One deployment or hosted alias in one attempt: its controller, and the account of its time. */
final class Lane {
  /** With a smaller share of the limit at the servers, the rest is held up in the workers. */
  private static final double SHARE_AT_SERVERS = 0.75;

  /**
   * In vLLM, a request also waits briefly for its prompt to be read, however empty the server is.
   */
  private static final long MILLIS_TO_BE_FULL = 1000;

  private static final double NEARLY_ALL = 0.9;

  private final Map<Cause, Long> millisByCause = new LinkedHashMap<>();
  private final int plannedReplicas;
  private Pace pace;
  private boolean hasServers = true;
  private CacheCounts counts = CacheCounts.NONE;
  private Traffic traffic = Traffic.NONE;
  private @Nullable ServerLoad load;
  private double mostRunningOnEach;
  private boolean hasBeenFull;
  private boolean isMeasured;
  private long queueMillis;
  private long timeoutsOverRefusals;
  private long tokens;
  private double busyMillis;
  private long openMillis;

  Lane(Bounds bounds) {
    this.plannedReplicas = bounds.replicas();
    this.pace = Pace.start(bounds);
  }

  String alias() {
    return pace.bounds().alias();
  }

  int most() {
    return pace.bounds().most();
  }

  /** The limit while it has servers. */
  int limit() {
    return pace.limit();
  }

  /** Without a server, its requests wait in the workers. */
  boolean hasServers() {
    return hasServers;
  }

  void resize(int replicas) {
    hasServers = replicas > 0;
    pace = hasServers ? pace.on(replicas) : pace;
  }

  /** The requests that are open, or ready to be sent. */
  long requests() {
    return traffic.open() + traffic.held();
  }

  boolean holdsRequests() {
    return traffic.held() > 0;
  }

  void step(Traffic latest, @Nullable ServerLoad reported, long millis) {
    traffic = latest;
    load = reported;
    pace = hasServers ? pace.next(latest, reported, millis / 1000.0) : pace;
    queueMillis = reported != null && reported.waiting() > 0 ? queueMillis + millis : 0;
    timeoutsOverRefusals += latest.timeouts() - latest.refusals();
    if (reported != null) {
      counts = reported.counts();
      mostRunningOnEach = Math.max(mostRunningOnEach, (double) reported.running() / replicas());
      hasBeenFull |= queueMillis >= MILLIS_TO_BE_FULL && reported.running() > 0;
      isMeasured |= hasBeenFull || reported.cacheUse() > 0;
    }
    tokens += latest.tokens();
    openMillis += latest.open() * millis;
    busyMillis +=
        fullness()
            * millis
            * (hasServers ? Math.min(1, (double) replicas() / Math.max(1, plannedReplicas)) : 0);
  }

  private int replicas() {
    return Math.max(1, pace.bounds().replicas());
  }

  private double mostRunning() {
    return mostRunningOnEach * replicas();
  }

  /** Until the servers are full, only the limit says anything of what they can take. */
  Demand demand(boolean areWorkersBusy) {
    boolean isFull = ownLimit(areWorkersBusy).equals(Optional.of(Limit.SERVER));
    double use = isFull ? 1 : hasBeenFull ? fullness() : (double) traffic.open() / limit();
    return new Demand(requests(), traffic.answers(), Math.min(1, use), isFull);
  }

  private boolean isFull() {
    return load != null
        && load.waiting() > 0
        && (queueMillis >= MILLIS_TO_BE_FULL
            || (hasBeenFull && load.running() >= NEARLY_ALL * mostRunning()));
  }

  /**
   * From 0 to 1. The servers' capacity is unknown until they have been full once, so until then the
   * use of the KV cache is the estimate.
   */
  private double fullness() {
    if (load == null || !isMeasured) {
      return traffic.open() > 0 ? 1 : 0;
    }
    return isFull() || (holdsRequests() && pace.isKeepingPrefixes())
        ? 1
        : Math.max(load.cacheUse(), hasBeenFull ? (double) load.running() / mostRunning() : 0);
  }

  /** Empty if this alias could take more requests than the workers give it. */
  Optional<Limit> ownLimit(boolean areWorkersBusy) {
    if (!hasServers) {
      return Optional.empty();
    }
    if (isFull()) {
      return Optional.of(Limit.SERVER);
    }
    boolean reachesServers =
        load == null ? !areWorkersBusy : load.running() >= SHARE_AT_SERVERS * limit();
    if (pace.isRefused() && traffic.open() + traffic.held() >= limit()) {
      return Optional.of(timeoutsOverRefusals > 0 ? Limit.TIMEOUT : Limit.RATE_LIMIT);
    }
    if (!holdsRequests() || (areWorkersBusy && !reachesServers)) {
      return Optional.empty();
    }
    return Optional.of(limit() == pace.bounds().most() ? Limit.CONCURRENCY : Limit.SERVER);
  }

  void charge(Cause cause, long millis) {
    millisByCause.merge(cause, millis, Long::sum);
  }

  ModelTime time() {
    return new ModelTime(
        alias(),
        tokens,
        Math.round(busyMillis),
        isMeasured,
        openMillis,
        millisByCause.entrySet().stream()
            .map(each -> new ModelTime.Limited(each.getKey(), each.getValue()))
            .toList(),
        counts.promptTokens(),
        counts.cachedTokens(),
        counts.preemptions());
  }
}
