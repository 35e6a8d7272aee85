package dev.plumbline.runner.node.serving;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.journal.Turn;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.pool.Seat;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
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
    /** It has stopped, and is never started again. */
    FAILED
  }

  final int number;
  final List<ServerProcess> ranks;

  /** Null outside a pool. */
  final @Nullable Seat seat;

  final List<ServerProcess> unstarted = new ArrayList<>();
  final List<ServerHandle> running = new ArrayList<>();
  Phase phase = Phase.OFF;
  int starts;
  int timesSick;
  boolean hasFailed;
  @Nullable CompletableFuture<Boolean> test;
  CompletableFuture<Void> stopping = CompletableFuture.completedFuture(null);

  private final List<Turn> turns = new ArrayList<>();
  private long startedAt;
  private @Nullable Long readyAt;

  Replica(int number, List<ServerProcess> ranks, @Nullable Seat seat) {
    this.seat = seat;
    this.number = number;
    this.ranks = ranks;
  }

  static List<Replica> allOf(ResolvedDeployment deployment, List<ServerProcess> processes) {
    List<Seat> seats = deployment.firstReplicas() == null ? List.of() : Seat.of(deployment);
    List<Replica> replicas = new ArrayList<>();
    processes.stream()
        .filter(process -> process.deployment().deploymentId().equals(deployment.deploymentId()))
        .collect(Collectors.groupingBy(ServerProcess::replica, TreeMap::new, Collectors.toList()))
        .forEach((_, ranks) ->
            replicas.add(
                new Replica(
                    replicas.size(), ranks, seats.isEmpty() ? null : seats.get(replicas.size()))));
    return replicas;
  }

  boolean startsFirst() {
    return ranks.getFirst().deployment().startsFirst(planned());
  }

  /** {@link Serving} starts each process when its turn has come. */
  void start(long now) {
    startedAt = now;
    readyAt = null;
    phase = Phase.STARTING;
    starts++;
    unstarted.addAll(ranks);
  }

  void serve(long now) {
    phase = Phase.SERVING;
    readyAt = requireNonNullElse(readyAt, now);
  }

  /** No process of it is left. */
  void end(long now) {
    turns.addAll(presentTurn(now));
    phase = hasFailed ? Phase.FAILED : Phase.OFF;
  }

  /** Its number in the plan. With data-parallel servers, that is not its number on the route. */
  int planned() {
    return ranks.getFirst().replica();
  }

  boolean holdsItsGpus() {
    return phase != Phase.OFF && phase != Phase.FAILED;
  }

  /** Whether both are in one pool, and need one of the same GPUs. */
  boolean competesWith(Replica other) {
    return seat != null
        && other.seat != null
        && Objects.equals(pool(), other.pool())
        && !Collections.disjoint(seat.gpus(), other.seat.gpus());
  }

  private @Nullable Identifier pool() {
    return ranks.getFirst().deployment().authored().resources().pool();
  }

  List<Turn> turns(long now) {
    return Stream.concat(turns.stream(), presentTurn(now).stream()).toList();
  }

  private List<Turn> presentTurn(long now) {
    return seat == null || !holdsItsGpus()
        ? List.of()
        : List.of(
            new Turn(seat.alias(), seat.gpus(), startedAt, requireNonNullElse(readyAt, now), now));
  }

  void stop() {
    phase = Phase.STOPPING;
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
