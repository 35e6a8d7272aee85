package dev.plumbline.runner.node.serving;

import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The processes of one replica, which may be started and stopped many times in a job. */
final class Replica {
  enum Phase {
    OFF,
    STARTING,
    SERVING,
    /** It answers its last requests. */
    DRAINING,
    STOPPING,
    /** It is never started again. */
    FAILED
  }

  final int number;
  final List<ServerProcess> ranks;
  final List<ServerProcess> unstarted = new ArrayList<>();
  final List<ServerHandle> running = new ArrayList<>();
  Phase phase = Phase.OFF;
  int restarts = -1;
  int timesSick;
  @Nullable CompletableFuture<Boolean> test;
  CompletableFuture<Void> stopping = CompletableFuture.completedFuture(null);

  Replica(int number, List<ServerProcess> ranks) {
    this.number = number;
    this.ranks = ranks;
  }

  /** {@link Serving} starts each process when its turn has come. */
  void start() {
    phase = Phase.STARTING;
    restarts++;
    unstarted.addAll(ranks);
  }

  void stop(Phase next) {
    phase = next;
    test = null;
    stopping =
        CompletableFuture.allOf(
            Stream.concat(Stream.of(stopping), running.stream().map(ServerHandle::stop))
                .toArray(CompletableFuture<?>[]::new));
    unstarted.clear();
    running.clear();
  }

  boolean isReady() {
    return unstarted.isEmpty() && running.stream().allMatch(ServerHandle::isReady);
  }

  /** The process that takes requests, if that has been started. */
  ServerHandle lead() {
    return Collections.min(running, Comparator.comparingInt(server -> server.process().rank()));
  }

  void requireAlive(boolean hasServed) throws AttemptStoppedException {
    for (ServerHandle server : running) {
      server.requireAlive(hasServed);
    }
  }

  String name() {
    return Words.fill(
        "{} of `{}`",
        ranks.getFirst().name(),
        ranks.getFirst().deployment().authored().modelAlias());
  }
}
