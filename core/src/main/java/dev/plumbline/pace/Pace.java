package dev.plumbline.pace;

import org.jspecify.annotations.Nullable;

/**
 * How many requests to keep open for one alias. {@link #next} is the whole controller.
 *
 * <p>A server with a queue is full, and a longer queue gains nothing. So the limit doubles while no
 * request waits, and then follows the number of running requests, plus a short queue. Without
 * useful metrics, the {@link Search} decides. The caps only ever lower the result.
 */
public record Pace(
    Bounds bounds, Search search, CacheCap cache, PrefixCap prefixes, RefusalCap refusals) {
  /** Long enough to refill a server while the workers handle a burst of answers. */
  private static final double QUEUE_SHARE = 0.25;

  private static final int SHORTEST_QUEUE_PER_REPLICA = 4;
  private static final double SECONDS_TO_SETTLE = 1;

  public static Pace start(Bounds bounds) {
    return new Pace(
        bounds, Search.from(bounds.first()), CacheCap.NONE, PrefixCap.NONE, RefusalCap.NONE);
  }

  public int limit() {
    double wanted =
        bounds.isAuto()
            ? Math.min(search.limit(), Math.min(cache.requests(), prefixes.requests()))
            : bounds.most();
    return Math.clamp(Math.round(Math.min(wanted, refusals.requests())), 1, bounds.most());
  }

  /** {@code load} is null if the servers have no current metrics. */
  public Pace next(Traffic traffic, @Nullable ServerLoad load, double seconds) {
    // A long queue can cause timeouts. They lower only an automatic limit, not a fixed one.
    long failed = traffic.refusals() + (bounds.isAuto() ? traffic.timeouts() : 0);
    return new Pace(
        bounds,
        bounds.isAuto() ? steer(traffic, load, seconds) : search,
        load == null ? cache : cache.next(load, traffic.answers()),
        load == null ? prefixes : prefixes.next(load, traffic, limit(), seconds),
        refusals.next(limit(), traffic.answers(), failed));
  }

  /** The same pace for each replica, on another number of them. */
  Pace on(int replicas) {
    double factor = (double) replicas / bounds.replicas();
    return replicas == bounds.replicas()
        ? this
        : new Pace(
            bounds.on(replicas),
            Search.from(search.limit() * factor),
            cache.times(factor),
            prefixes.times(factor),
            RefusalCap.NONE);
  }

  /** Whether the servers get no more requests so that they can keep their prefixes. */
  boolean isKeepingPrefixes() {
    return bounds.isAuto() && prefixes.requests() < search.limit();
  }

  private Search steer(Traffic traffic, @Nullable ServerLoad load, double seconds) {
    double now = search.limit();
    if (load != null && load.waiting() > 0) {
      // Requests on their way to a server or back count as served, up to a bound. Beyond that
      // bound they are really waiting.
      double served =
          Math.clamp(
              (double) traffic.open() - load.waiting(),
              (double) load.running(),
              2.0 * load.running() + bounds.first());
      double step = Math.min(1, seconds / SECONDS_TO_SETTLE);
      return Search.from(Math.min(bounds.most(), now + step * (served + queue(served) - now)));
    }
    if (load != null) {
      double room = load.running() / Math.max(0.5, load.cacheUse());
      double more = Math.min(bounds.most(), room + queue(room));
      if (load.running() > 0 && more > now) {
        return Search.from(more);
      }
    }
    return search.next(traffic, seconds, bounds.most());
  }

  private double queue(double running) {
    double wanted = Math.max(QUEUE_SHARE * running, SHORTEST_QUEUE_PER_REPLICA * bounds.replicas());
    return Math.min(wanted, (double) Math.max(1, bounds.longestQueue()) * bounds.replicas());
  }

  boolean isRefused() {
    return refusals.requests() < (bounds.isAuto() ? search.limit() : bounds.most());
  }
}
