package dev.plumbline.runner.node.serving;

import dev.plumbline.dispatch.Replicas;
import dev.plumbline.journal.Failure;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.endpoint.Route;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Keeps the wanted number of a deployment's replicas in service. It carries out the verdicts of
 * {@link Replicas}: a sick replica is taken out, stopped and started again. One that does not come
 * back stays out.
 */
final class ReplicaSet {
  private static final int MAX_RESTARTS = 3;

  private final Replicas judge = new Replicas();
  private final List<Replica> replicas;
  private final Route route;
  private final JobClock clock;
  private final Consumer<String> report;
  private int wanted;

  /** {@code report} is told why a replica was taken out. */
  ReplicaSet(List<Replica> replicas, Route route, JobClock clock, Consumer<String> report) {
    this.replicas = replicas;
    this.route = route;
    this.clock = clock;
    this.report = report;
    this.wanted = replicas.size();
    replicas.forEach(replica -> route.takeOut(replica.number));
  }

  Route route() {
    return route;
  }

  void want(int count) {
    wanted = count;
  }

  /**
   * Throws if a replica in service has died, or if none is left. Until the job {@code hasServed},
   * any failure throws.
   */
  void step(boolean hasServed) throws AttemptStoppedException {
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
          if (isWanted(replica)) {
            replica.start();
          }
        }
        case STARTING -> awaitReady(replica, hasServed);
        case SERVING, DRAINING -> watch(replica, readings.get(replica.number), hasServed);
        case STOPPING ->
            replica.phase = replica.stopping.isDone() ? Replica.Phase.OFF : replica.phase;
        case FAILED -> {}
      }
    }
  }

  private boolean isWanted(Replica replica) {
    return replicas.stream()
            .limit(replica.number)
            .filter(each -> each.phase != Replica.Phase.FAILED)
            .count()
        < wanted;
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
      replica.phase = Replica.Phase.SERVING;
      judge.add(replica.number, clock.elapsedMillis());
      route.putIn(replica.number);
      if (hasServed) {
        JobLog.print(replica.name() + " is in service again");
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
      replica.stop(Replica.Phase.STOPPING);
    }
  }

  private void takeOut(Replicas.Verdict.Sick sick) throws AttemptStoppedException {
    Replica replica = replicas.get(sick.replica());
    route.takeOut(replica.number);
    if (replica.timesSick++ == MAX_RESTARTS) {
      giveUp(replica, sick.reason());
    } else {
      replica.stop(Replica.Phase.STOPPING);
      report.accept(
          replica.name() + " " + sick.reason() + ", so the job has stopped it to start it again");
    }
  }

  private void giveUp(Replica replica, String reason) throws AttemptStoppedException {
    AttemptStoppedException last = replica.lead().stopped(Failure.Cause.SERVER_DIED, reason);
    replica.stop(Replica.Phase.FAILED);
    report.accept(replica.name() + " " + reason + "; it stays out");
    if (replicas.stream().allMatch(each -> each.phase == Replica.Phase.FAILED)) {
      throw last;
    }
  }
}
