package dev.plumbline.runner.node.serving;

import dev.plumbline.dispatch.Replicas;
import dev.plumbline.journal.Failure;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.pool.Pool;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.endpoint.Route;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Keeps the wanted replicas of a deployment in service. It carries out the verdicts of {@link
 * Replicas}: a sick replica is taken out, stopped and started again. One that does not come back
 * stays out.
 */
final class ReplicaSet {
  private static final int MAX_RESTARTS = 3;

  private final Replicas judge = new Replicas();
  private final List<Replica> replicas;
  private final Route route;
  private final JobClock clock;
  private final Consumer<String> report;
  private Set<Integer> wanted;
  private boolean hasBeenReady;

  /** {@code report} is told why a replica was taken out. */
  ReplicaSet(List<Replica> replicas, Route route, JobClock clock, Consumer<String> report) {
    this.replicas = replicas;
    this.route = route;
    this.clock = clock;
    this.report = report;
    this.wanted =
        replicas.stream()
            .filter(Replica::startsFirst)
            .map(Replica::planned)
            .collect(Collectors.toSet());
    replicas.forEach(replica -> route.takeOut(replica.number));
  }

  Route route() {
    return route;
  }

  private ResolvedDeployment deployment() {
    return replicas.getFirst().ranks.getFirst().deployment();
  }

  /** By their numbers in the plan. One that is no longer wanted first answers its open requests. */
  void want(Set<Integer> planned) {
    wanted = planned;
  }

  Pool.Replicas state() {
    return new Pool.Replicas(
        numbersOf(each -> each.phase == Replica.Phase.SERVING), numbersOf(each -> each.hasFailed));
  }

  /** The replicas that will take the next requests. Each rank of a data-parallel server counts. */
  int inService() {
    return numbersOf(each -> each.phase == Replica.Phase.SERVING && isWanted(each)).size()
        * (deployment().topology().replicaCount() / replicas.size());
  }

  private Set<Integer> numbersOf(Predicate<Replica> isListed) {
    return replicas.stream().filter(isListed).map(Replica::planned).collect(Collectors.toSet());
  }

  /**
   * Throws if a replica in service has died, or if none is left. Until both the job and this
   * deployment have served, any failure throws.
   *
   * @param hasRoom whether a replica's GPUs are free
   */
  void step(boolean hasJobServed, Predicate<Replica> hasRoom) throws AttemptStoppedException {
    boolean hasServed = hasJobServed && hasBeenReady;
    List<Replicas.Reading> readings =
        replicas.stream().map(each -> route.takeReading(each.number)).toList();
    for (Replicas.Verdict verdict : judge.step(readings, clock.elapsedMillis())) {
      switch (verdict) {
        case Replicas.Verdict.Test(int number, long millis) ->
            replicas.get(number).test = replicas.get(number).lead().test(Duration.ofMillis(millis));
        case Replicas.Verdict.Sick sick -> takeOut(sick);
      }
    }
    for (Replica replica : replicas) {
      switch (replica.phase) {
        case OFF -> {
          if (isWanted(replica) && hasRoom.test(replica)) {
            replica.start(clock.elapsedMillis());
          }
        }
        case STARTING -> awaitReady(replica, hasServed);
        case SERVING, DRAINING -> watch(replica, readings.get(replica.number), hasServed);
        case STOPPING -> {
          if (replica.stopping.isDone()) {
            replica.end(clock.elapsedMillis());
          }
        }
        case FAILED -> {}
      }
    }
  }

  private boolean isWanted(Replica replica) {
    return wanted.contains(replica.planned());
  }

  private void awaitReady(Replica replica, boolean hasServed) throws AttemptStoppedException {
    try {
      replica.requireAlive(hasServed);
    } catch (AttemptStoppedException failed) {
      if (!hasServed) {
        throw failed;
      }
      giveUp(replica, "has not come back: " + failed.failure().orElseThrow().message());
      return;
    }
    if (replica.isReady()) {
      replica.serve(clock.elapsedMillis());
      hasBeenReady = true;
      if (replica.starts == 1) {
        replica.running.forEach(ServerHandle::saveCache);
      }
      judge.add(replica.number, clock.elapsedMillis());
      route.putIn(replica.number);
      if (replica.seat != null || replica.starts > 1) {
        JobLog.print(
            replica.name() + (replica.seat != null ? " is in service" : " is in service again"));
      }
    }
  }

  private void watch(Replica replica, Replicas.Reading reading, boolean hasServed)
      throws AttemptStoppedException {
    replica.requireAlive(hasServed);
    if (replica.test != null && replica.test.isDone()) {
      Optional<Replicas.Verdict.Sick> sick =
          judge.tested(replica.number, replica.test.join(), clock.elapsedMillis());
      replica.test = null;
      if (sick.isPresent()) {
        takeOut(sick.get());
      }
    } else if (replica.phase == Replica.Phase.SERVING && !isWanted(replica)) {
      replica.phase = Replica.Phase.DRAINING;
      route.drain(replica.number);
    } else if (replica.phase == Replica.Phase.DRAINING && reading.open() == 0) {
      judge.remove(replica.number);
      replica.stop();
    }
  }

  private void takeOut(Replicas.Verdict.Sick sick) throws AttemptStoppedException {
    Replica replica = replicas.get(sick.replica());
    route.takeOut(replica.number);
    if (replica.timesSick++ == MAX_RESTARTS) {
      giveUp(replica, sick.reason());
    } else {
      replica.stop();
      report.accept(
          replica.name() + " " + sick.reason() + ", so the job has stopped it to start it again");
    }
  }

  private void giveUp(Replica replica, String reason) throws AttemptStoppedException {
    AttemptStoppedException last = replica.lead().stopped(Failure.Cause.SERVER_DIED, reason);
    replica.hasFailed = true;
    replica.stop();
    report.accept(replica.name() + " " + reason + "; it stays out");
    if (replicas.stream().allMatch(each -> each.hasFailed)) {
      throw last;
    }
  }
}
