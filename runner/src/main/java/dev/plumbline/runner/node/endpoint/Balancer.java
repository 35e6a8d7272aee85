package dev.plumbline.runner.node.endpoint;

import dev.plumbline.config.Backpressure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses a request's server: the one with the fewest open requests, with round-robin for ties. */
final class Balancer {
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
  synchronized @Nullable Backend take(List<Backend> tried) {
    Backend best = null;
    firstIndex = (firstIndex + 1) % backends.size();
    for (int i = 0; i < backends.size(); i++) {
      Backend next = backends.get((firstIndex + i) % backends.size());
      if (next.isInService
          && !tried.contains(next)
          && !next.isFull(backpressure.maxWaitingRequests())
          && (best == null || next.open.get() < best.open.get())) {
        best = next;
      }
    }
    if (best != null) {
      best.open.incrementAndGet();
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
