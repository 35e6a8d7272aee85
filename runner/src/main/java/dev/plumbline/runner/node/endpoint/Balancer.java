package dev.plumbline.runner.node.endpoint;

import dev.plumbline.config.Backpressure;
import dev.plumbline.pace.ServerLoad;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a request's server. It prefers one that was sent the same prefix, unless that is far
 * busier than the others. Then it takes the least busy one, with round-robin for ties.
 */
final class Balancer {
  /**
   * A server is far busier than the least busy one with so many more requests, and an eighth more.
   */
  private static final int MARGIN = 4;

  private static final int MARGIN_DIVISOR = 8;
  private static final double NEARLY_FULL = 0.7;
  private static final int BYTES_PER_TOKEN = 4;

  private final Prefixes prefixes = new Prefixes();
  private final List<Backend> backends;
  private final Backpressure backpressure;
  private int firstIndex;

  Balancer(List<Backend> backends, Backpressure backpressure) {
    this.backends = backends;
    this.backpressure = backpressure;
  }

  /**
   * Chooses a server, and counts the request as open on it. Null if each server has been tried, or
   * has a full queue.
   */
  synchronized @Nullable Backend take(List<Prefixes.Start> starts, List<Backend> tried) {
    double[] busy = busyness();
    BitSet able = new BitSet();
    for (int i = 0; i < busy.length; i++) {
      Backend next = backends.get(i);
      able.set(
          i,
          next.isInService
              && !tried.contains(next)
              && !next.isFull(backpressure.maxWaitingRequests()));
    }
    if (able.isEmpty()) {
      return null;
    }
    firstIndex = (firstIndex + 1) % busy.length;
    double least = busy[leastBusy(able, busy)];
    for (int i = 0; i < busy.length; i++) {
      able.set(i, able.get(i) && busy[i] <= least + MARGIN + least / MARGIN_DIVISOR);
    }
    int chosen = leastBusy(prefixes.best(starts, able), busy);
    Backend backend = backends.get(chosen);
    backend.open.incrementAndGet();
    backend.repeatedTokens.add(prefixes.add(starts, chosen, busy.length) / BYTES_PER_TOKEN);
    return backend;
  }

  /**
   * Each server's open requests. Once the caches are nearly full, a request counts by the cache
   * that it takes on that server.
   */
  private double[] busyness() {
    double[] sizes = new double[backends.size()];
    double cacheUse = 0;
    double running = 0;
    int measured = 0;
    for (int i = 0; i < sizes.length; i++) {
      ServerLoad load = backends.get(i).load().orElse(null);
      if (load != null && load.running() > 0) {
        sizes[i] = load.cacheUse() / load.running();
        cacheUse += load.cacheUse();
        running += load.running();
        measured++;
      }
    }
    boolean areCachesFull = cacheUse > NEARLY_FULL * measured;
    double[] busy = new double[sizes.length];
    for (int i = 0; i < busy.length; i++) {
      double weight = areCachesFull && sizes[i] > 0 ? sizes[i] * running / cacheUse : 1;
      busy[i] = backends.get(i).open.get() * weight;
    }
    return busy;
  }

  private int leastBusy(BitSet among, double[] busy) {
    int best = -1;
    for (int step = 0; step < busy.length; step++) {
      int next = (firstIndex + step) % busy.length;
      best = among.get(next) && (best < 0 || busy[next] < busy[best]) ? next : best;
    }
    return best;
  }

  @Nullable Integer retryAfterSeconds() {
    return backpressure.retryAfterSeconds();
  }

  boolean hasAnyInService() {
    return backends.stream().anyMatch(backend -> backend.isInService);
  }

  String nameOf(Backend backend) {
    return Integer.toString(backends.indexOf(backend));
  }

  List<Backend> named(List<String> names) {
    return names.isEmpty()
        ? List.of()
        : backends.stream().filter(backend -> names.contains(nameOf(backend))).toList();
  }
}
