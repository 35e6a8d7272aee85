package dev.plumbline.runner.node;

import dev.plumbline.dispatch.Replicas;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.node.endpoint.Endpoint;
import dev.plumbline.runner.node.endpoint.Upstream;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A deployment's replicas, once they have all been ready. It carries out the verdicts of {@link
 * Replicas}: a sick replica is taken out, stopped and started again. One that does not come back
 * stays out.
 */
final class ReplicaSet implements AutoCloseable {
  private static final int MAX_RESTARTS = 3;

  private final Replicas judge = new Replicas();
  private final List<Replica> replicas = new ArrayList<>();
  private final Endpoint endpoint;
  private final Upstream upstream;
  private final TestRequest testRequest;
  private final Starter starter;
  private final Consumer<String> report;
  private final long start = System.nanoTime();

  /** Starts a server process, and begins to probe it. */
  interface Starter {
    RunningServer start(ServerProcess process, int restarts)
        throws AttemptStoppedException, RunnerException;
  }

  private enum Phase {
    SERVING,
    STOPPING,
    STARTING,
    OUT
  }

  private static final class Replica {
    final int number;
    final Backend backend;
    final List<RunningServer> ranks;
    Phase phase = Phase.SERVING;
    int restarts;
    @Nullable CompletableFuture<Boolean> test;
    CompletableFuture<Void> stopping = CompletableFuture.completedFuture(null);

    Replica(int number, Backend backend, List<RunningServer> ranks) {
      this.number = number;
      this.backend = backend;
      this.ranks = new ArrayList<>(ranks);
    }
  }

  /** {@code report} is told why a replica was taken out. */
  ReplicaSet(
      Endpoint endpoint,
      Upstream upstream,
      TestRequest testRequest,
      Starter starter,
      Consumer<String> report) {
    this.endpoint = endpoint;
    this.upstream = upstream;
    this.testRequest = testRequest;
    this.starter = starter;
    this.report = report;
  }

  void add(Backend backend, List<RunningServer> ranks) {
    judge.add(replicas.size(), now());
    replicas.add(new Replica(replicas.size(), backend, ranks));
  }

  boolean isRestarting() {
    return replicas.stream()
        .anyMatch(each -> each.phase == Phase.STOPPING || each.phase == Phase.STARTING);
  }

  /** Throws if a replica in service has died, or if none is left. */
  void step() throws AttemptStoppedException, RunnerException {
    for (Replicas.Verdict verdict :
        judge.step(replicas.stream().map(each -> each.backend.takeReading()).toList(), now())) {
      switch (verdict) {
        case Replicas.Verdict.Test(int replica, long millis) ->
            test(replicas.get(replica), Duration.ofMillis(millis));
        case Replicas.Verdict.Sick sick -> takeOut(sick);
      }
    }
    for (Replica replica : replicas) {
      switch (replica.phase) {
        case SERVING -> watch(replica);
        case STOPPING -> startAgain(replica);
        case STARTING -> awaitReady(replica);
        case OUT -> {}
      }
    }
  }

  private void test(Replica replica, Duration timeout) {
    replica.test =
        CompletableFuture.supplyAsync(
            () ->
                upstream
                    .ask(replica.backend, testRequest.path(), testRequest.body(), timeout)
                    .filter(answer -> answer.status() == 200)
                    .isPresent(),
            Thread::startVirtualThread);
  }

  private void watch(Replica replica) throws AttemptStoppedException {
    requireAlive(replica);
    if (replica.test != null && replica.test.isDone()) {
      Optional<Replicas.Verdict.Sick> sick =
          judge.tested(replica.number, replica.test.join(), now());
      replica.test = null;
      if (sick.isPresent()) {
        takeOut(sick.get());
      }
    }
  }

  private void takeOut(Replicas.Verdict.Sick sick) throws AttemptStoppedException {
    Replica replica = replicas.get(sick.replica());
    endpoint.takeOut(replica.backend);
    replica.test = null;
    if (replica.restarts == MAX_RESTARTS) {
      giveUp(replica, sick.reason());
    } else {
      stop(
          replica, Phase.STOPPING, sick.reason() + ", so the job has stopped it to start it again");
    }
  }

  private void startAgain(Replica replica) throws AttemptStoppedException, RunnerException {
    if (replica.stopping.isDone()) {
      replica.restarts++;
      replica.phase = Phase.STARTING;
      for (int rank = 0; rank < replica.ranks.size(); rank++) {
        replica.ranks.set(rank, starter.start(replica.ranks.get(rank).process(), replica.restarts));
      }
    }
  }

  private void awaitReady(Replica replica) throws AttemptStoppedException {
    try {
      requireAlive(replica);
    } catch (AttemptStoppedException failed) {
      giveUp(replica, "has not come back: " + failed.failure().orElseThrow().message());
      return;
    }
    if (replica.ranks.stream().allMatch(RunningServer::isReady)) {
      replica.phase = Phase.SERVING;
      judge.add(replica.number, now());
      endpoint.putBack(replica.backend);
      JobLog.print(name(replica) + " is in service again");
    }
  }

  private void giveUp(Replica replica, String reason) throws AttemptStoppedException {
    stop(replica, Phase.OUT, reason + "; it stays out");
    if (replicas.stream().allMatch(each -> each.phase == Phase.OUT)) {
      throw replica.ranks.getFirst().stopped(Failure.Cause.SERVER_DIED, reason);
    }
  }

  private void stop(Replica replica, Phase next, String why) {
    List<RunningServer> ranks = List.copyOf(replica.ranks);
    ranks.forEach(RunningServer::requestStop);
    replica.stopping =
        CompletableFuture.runAsync(
            () -> ranks.forEach(RunningServer::close), Thread::startVirtualThread);
    replica.phase = next;
    report.accept(name(replica) + " " + why);
  }

  private static void requireAlive(Replica replica) throws AttemptStoppedException {
    for (RunningServer server : replica.ranks) {
      server.requireAlive(true);
    }
  }

  private static String name(Replica replica) {
    ServerProcess process = replica.ranks.getFirst().process();
    return Words.fill("{} of `{}`", process.name(), process.deployment().authored().modelAlias());
  }

  private long now() {
    return (System.nanoTime() - start) / 1_000_000;
  }

  void requestStop() {
    running().forEach(RunningServer::requestStop);
  }

  private List<RunningServer> running() {
    return replicas.stream()
        .filter(each -> each.phase == Phase.SERVING || each.phase == Phase.STARTING)
        .flatMap(each -> each.ranks.stream())
        .toList();
  }

  @Override
  public void close() {
    running().forEach(RunningServer::close);
    replicas.forEach(replica -> replica.stopping.join());
  }
}
