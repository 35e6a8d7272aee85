package dev.plumbline.runner.node.serving;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Backpressure;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.pace.ServerLoad;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.ReadinessState;
import dev.plumbline.wire.FromWorker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All of a job's servers, and the routes to them. Closing it leaves no process behind. */
public final class Serving implements AutoCloseable {
  private final Servers servers;
  private final JobClock clock;
  private final ServingLog readiness;
  private final List<Replica> replicas = new ArrayList<>();
  private final Map<String, ReplicaSet> byAlias = new LinkedHashMap<>();
  private final List<String> sickReplicas = new ArrayList<>();
  private State state = new State.Idle();

  private sealed interface State {
    /** No server has been started, and none may be needed. */
    record Idle() implements State {}

    record Starting(StartOrder order) implements State {}

    /** All servers have been ready once. */
    record Started(StartOrder order) implements State {}

    record Closed() implements State {}
  }

  public Serving(Servers servers, JobClock clock, ServingLog readiness) {
    this.servers = servers;
    this.clock = clock;
    this.readiness = readiness;
  }

  /**
   * Begins to start every replica of the plan. No request may be sent until {@link #isStarting} is
   * false.
   */
  public void start(PlannedWork work, RandomSeeds seeds)
      throws AttemptStoppedException, RunnerException {
    ResolvedPlan plan = work.plan();
    List<ServerProcess> processes = ServerProcess.allOf(plan);
    if (processes.isEmpty()) {
      return;
    }
    readiness.enter(ReadinessState.PENDING);
    StartOrder order = new StartOrder(plan, servers.place(work, seeds, processes), clock.instant());
    state = new State.Starting(order);
    readiness.placed(processes, order.placement());
    readiness.enter(ReadinessState.STARTING);
    List<List<Replica>> deployments =
        plan.deployments().stream().map(each -> replicasOf(each, processes)).toList();
    deployments.forEach(replicas::addAll);
    replicas.forEach(Replica::start);
    startWhatIsDue(order); // Before the routes, so that those open while the servers load.
    for (int i = 0; i < deployments.size(); i++) {
      ResolvedDeployment deployment = plan.deployments().get(i);
      List<ServerProcess> leads =
          deployments.get(i).stream().map(each -> each.ranks.getFirst()).toList();
      Route route =
          servers.open(leads, backpressure(plan, deployment), plan.client().ports().get(i).port());
      byAlias.put(
          deployment.authored().modelAlias(),
          new ReplicaSet(deployments.get(i), route, clock, this::reportSick));
    }
  }

  /**
   * Starts or stops replicas until the alias has this many. One that is stopped first answers its
   * open requests.
   */
  public void want(String alias, int count) {
    requireNonNull(byAlias.get(alias)).want(count);
  }

  /** Starts, watches and stops replicas. Throws if a server has died. */
  public void step() throws AttemptStoppedException, RunnerException {
    switch (state) {
      case State.Idle _, State.Closed _ -> {}
      case State.Started(StartOrder order) -> step(order, true);
      case State.Starting(StartOrder order) -> {
        step(order, false);
        reportStart(order);
      }
    }
  }

  private void step(StartOrder order, boolean hasServed)
      throws AttemptStoppedException, RunnerException {
    for (ReplicaSet each : byAlias.values()) {
      each.step(hasServed);
    }
    startWhatIsDue(order);
  }

  private void startWhatIsDue(StartOrder order) throws AttemptStoppedException, RunnerException {
    List<Replica> waiting =
        replicas.stream()
            .filter(each -> !each.unstarted.isEmpty())
            .sorted(Comparator.comparingLong(each -> each.unstarted.getFirst().delaySeconds()))
            .toList();
    boolean areOthersReady =
        !waiting.isEmpty()
            && running().findAny().isPresent()
            && running().allMatch(ServerHandle::isReady);
    for (Replica replica : waiting) {
      for (ServerProcess next : List.copyOf(replica.unstarted)) {
        if ((replica.restarts > 0 || order.isDue(next, areOthersReady, clock.instant()))
            && running().noneMatch(other -> order.mustWait(next, other))) {
          replica.unstarted.remove(next);
          replica.running.add(servers.start(next, replica.restarts));
        }
      }
    }
  }

  private void reportStart(StartOrder order) throws RunnerException {
    if (replicas.stream().allMatch(each -> each.phase == Replica.Phase.SERVING)) {
      state = new State.Started(order);
      routes().forEach(Route::followMetrics);
      running().forEach(ServerHandle::saveCache);
      readiness.enter(ReadinessState.READY);
    } else {
      readiness.report(
          running()
              .filter(server -> !server.isReady())
              .collect(
                  Collectors.toMap(
                      server -> server.process().deployment().deploymentId(),
                      ServerHandle::state,
                      (first, _) -> first)));
    }
  }

  /** Whether the job still waits for its servers to be ready for the first time. */
  public boolean isStarting() {
    return state instanceof State.Starting;
  }

  /** Whether a replica is on its way into or out of service. */
  public boolean isChanging() {
    return replicas.stream()
        .anyMatch(
            each -> each.phase == Replica.Phase.STOPPING || each.phase == Replica.Phase.STARTING);
  }

  /** The port on this node of each alias. */
  public Map<String, Integer> ports() {
    return byAlias.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().route().port()));
  }

  /** For each alias whose servers have current metrics. */
  public Map<String, ServerLoad> loads() {
    Map<String, ServerLoad> loads = new HashMap<>();
    byAlias.forEach((alias, each) -> each.route().load().ifPresent(load -> loads.put(alias, load)));
    return loads;
  }

  public long requests() {
    return routes().mapToLong(Route::requests).sum();
  }

  /** See {@link Route#progress}. */
  public double progress() {
    return routes().mapToDouble(Route::progress).sum();
  }

  public void count(FromWorker.Judged answers) {
    requireNonNull(byAlias.get(answers.alias()))
        .route()
        .judged(answers.replica(), answers.good(), answers.bad());
  }

  /** Why each replica was taken out. */
  public List<String> sickReplicas() {
    return List.copyOf(sickReplicas);
  }

  private void reportSick(String reason) {
    JobLog.print(reason);
    sickReplicas.add(reason);
  }

  private Stream<ServerHandle> running() {
    return replicas.stream().flatMap(replica -> replica.running.stream());
  }

  private Stream<Route> routes() {
    return byAlias.values().stream().map(ReplicaSet::route);
  }

  private static List<Replica> replicasOf(ResolvedDeployment deployment, List<ServerProcess> all) {
    List<Replica> replicas = new ArrayList<>();
    all.stream()
        .filter(process -> process.deployment().deploymentId().equals(deployment.deploymentId()))
        .collect(Collectors.groupingBy(ServerProcess::replica, TreeMap::new, Collectors.toList()))
        .forEach((_, ranks) -> replicas.add(new Replica(replicas.size(), ranks)));
    return replicas;
  }

  /** With {@code auto}, the pace itself keeps the queues short, and no request is refused. */
  private static Backpressure backpressure(ResolvedPlan plan, ResolvedDeployment deployment) {
    Backpressure authored = deployment.authored().server().queueBackpressure();
    return plan.invocation().authored().concurrency().isAuto(deployment.authored().modelAlias())
        ? new Backpressure(Integer.MAX_VALUE, authored.retryAfterSeconds())
        : authored;
  }

  /** Stops all servers for good, and waits for them. */
  public void stop() {
    if (state instanceof State.Closed) {
      return;
    }
    state = new State.Closed();
    routes().forEach(Route::close);
    servers.endRequests();
    replicas.forEach(replica -> replica.stop(Replica.Phase.OFF));
    replicas.forEach(replica -> replica.stopping.join());
    servers.close();
    if (!replicas.isEmpty()) {
      JobLog.bestEffort(() -> readiness.enter(ReadinessState.STOPPED));
    }
  }

  @Override
  public void close() {
    stop();
  }
}
