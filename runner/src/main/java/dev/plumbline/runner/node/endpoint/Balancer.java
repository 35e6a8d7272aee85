package dev.plumbline.runner.node.endpoint;

import dev.plumbline.config.Backpressure;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a request's server. It prefers one that was sent the same prefix, unless that is far
 * busier than the others. Then it takes the one with the fewest open requests, with round-robin for
 * ties.
 */
final class Balancer {
  /**
   * A server is far busier than the least busy one with so many more requests, and an eighth more.
   */
  private static final int MARGIN = 4;

  private static final int MARGIN_DIVISOR = 8;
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
    int[] open = new int[backends.size()];
    BitSet able = new BitSet();
    for (int i = 0; i < open.length; i++) {
      Backend next = backends.get(i);
      open[i] = next.open.get();
      able.set(
          i,
          next.isInService
              && !tried.contains(next)
              && !next.isFull(backpressure.maxWaitingRequests()));
    }
    if (able.isEmpty()) {
      return null;
    }
    firstIndex = (firstIndex + 1) % open.length;
    int fewest = open[leastBusy(able, open)];
    for (int i = 0; i < open.length; i++) {
      able.set(i, able.get(i) && open[i] <= fewest + MARGIN + fewest / MARGIN_DIVISOR);
    }
    int chosen = leastBusy(prefixes.best(starts, able), open);
    Backend backend = backends.get(chosen);
    backend.open.incrementAndGet();
    backend.repeatedTokens.add(prefixes.add(starts, chosen, open.length) / BYTES_PER_TOKEN);
    return backend;
  }

  private int leastBusy(BitSet among, int[] open) {
    int best = -1;
    for (int step = 0; step < open.length; step++) {
      int next = (firstIndex + step) % open.length;
      best = among.get(next) && (best < 0 || open[next] < open[best]) ? next : best;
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
