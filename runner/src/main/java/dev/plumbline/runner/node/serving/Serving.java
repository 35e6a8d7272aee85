package dev.plumbline.runner.node.serving;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Backpressure;
import dev.plumbline.config.Deployment;
import dev.plumbline.journal.Turn;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.pace.ServerLoad;
import dev.plumbline.plan.Addresses;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.pool.Demand;
import dev.plumbline.pool.Pool;
import dev.plumbline.pool.Seat;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.ReadinessState;
import dev.plumbline.text.Words;
import dev.plumbline.wire.FromWorker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All of a job's servers, and the routes to them. Closing it leaves no process behind. */
public final class Serving implements AutoCloseable {
  private final Servers servers;
  private final JobClock clock;
  private final ServingLog readiness;
  private final List<Replica> replicas = new ArrayList<>();
  private final List<Pool> pools = new ArrayList<>();
  private final List<String> sickReplicas = new ArrayList<>();

  // Each by the `model_alias` of its deployment.
  private final Map<String, ReplicaSet> started = new LinkedHashMap<>();
  private final Map<String, ExternalSet> external = new LinkedHashMap<>();
  private final Map<String, Route> routes = new LinkedHashMap<>();

  private State state = new State.Idle();

  private sealed interface State {
    /** No server has been started, and none may be needed. */
    record Idle() implements State {}

    record Starting(StartOrder order) implements State {}

    /** The first servers have all been ready once. */
    record Started(StartOrder order) implements State {}

    record Closed() implements State {}
  }

  public Serving(Servers servers, JobClock clock, ServingLog readiness) {
    this.servers = servers;
    this.clock = clock;
    this.readiness = readiness;
  }

  /**
   * Begins to start the plan's first replicas, and to test its external servers. No request may be
   * sent until {@link #isStarting} is false.
   */
  public void start(PlannedWork work, RandomSeeds seeds, Addresses addresses)
      throws AttemptStoppedException, RunnerException {
    ResolvedPlan plan = work.plan();
    for (Deployment deployment : plan.externalDeployments().stream().filter(plan::asks).toList()) {
      ExternalSet set =
          new ExternalSet(
              deployment,
              servers.connect(work, deployment, backpressure(plan, deployment)),
              clock,
              this::reportSick);
      external.put(deployment.modelAlias(), set);
      routes.put(deployment.modelAlias(), set.route());
    }
    use(addresses);
    List<ServerProcess> processes = ServerProcess.allOf(plan);
    if (processes.isEmpty()) {
      return;
    }
    readiness.enter(ReadinessState.PENDING);
    StartOrder order = new StartOrder(plan, servers.place(work, seeds, processes), clock.instant());
    state = new State.Starting(order);
    readiness.placed(processes, order.placement());
    readiness.enter(ReadinessState.STARTING);
    long now = clock.elapsedMillis();
    Seat.pools(plan.deployments())
        .forEach(members ->
            pools.add(
                new Pool(members, 1000 * plan.submission().timeLimit().billedSeconds(), now)));
    List<List<Replica>> deployments =
        plan.deployments().stream().map(each -> Replica.allOf(each, processes)).toList();
    deployments.forEach(replicas::addAll);
    replicas.stream().filter(Replica::startsFirst).forEach(replica -> replica.start(now));
    startWhatIsDue(order); // Before the routes, so that those open while the servers load.
    for (int i = 0; i < deployments.size(); i++) {
      Deployment deployment = plan.deployments().get(i).authored();
      List<ServerProcess> leads =
          deployments.get(i).stream().map(each -> each.ranks.getFirst()).toList();
      Route route =
          servers.open(leads, backpressure(plan, deployment), plan.client().ports().get(i).port());
      started.put(
          deployment.modelAlias(),
          new ReplicaSet(deployments.get(i), route, clock, this::reportSick));
      routes.put(deployment.modelAlias(), route);
    }
  }

  /** The external servers are at these addresses from now on. */
  public void use(Addresses addresses) {
    external.values().forEach(set -> set.use(addresses));
  }

  /** Lets each pool move its GPUs. See {@link Pool#step}. */
  public void balance(Map<String, Demand> demands, long room, long millis) {
    for (Pool pool : pools) {
      Map<String, Set<Integer>> before = pool.assignment();
      pool.step(demands, room, millis, clock.elapsedMillis());
      Map<String, Set<Integer>> after = pool.assignment();
      after.forEach((alias, wanted) -> requireNonNull(started.get(alias)).want(wanted));
      if (!after.equals(before)) {
        JobLog.print(
            "moving GPUs, to have "
                + Words.and(
                    after.entrySet().stream()
                        .map(each ->
                            Words.fill(
                                "{} of `{}`",
                                Words.count(each.getValue().size(), "replica"),
                                each.getKey()))
                        .toList()));
      }
    }
  }

  /** Starts, watches and stops replicas. Throws if a server has died. */
  public void step() throws AttemptStoppedException, RunnerException {
    if (!(state instanceof State.Closed)) {
      for (ExternalSet each : external.values()) {
        each.step();
      }
    }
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
    for (ReplicaSet each : started.values()) {
      each.step(
          hasServed,
          next ->
              replicas.stream()
                  .noneMatch(other -> other.holdsItsGpus() && other.competesWith(next)));
    }
    pools.forEach(pool ->
        pool.observe(alias -> requireNonNull(started.get(alias)).state(), clock.elapsedMillis()));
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
        if ((state instanceof State.Started || order.isDue(next, areOthersReady, clock.instant()))
            && running().noneMatch(other -> order.mustWait(next, other))) {
          replica.unstarted.remove(next);
          replica.running.add(servers.start(next, replica.starts - 1));
        }
      }
    }
  }

  private void reportStart(StartOrder order) throws RunnerException {
    if (replicas.stream()
        .filter(Replica::startsFirst)
        .allMatch(each -> each.phase == Replica.Phase.SERVING)) {
      state = new State.Started(order);
      started.values().forEach(set -> set.route().followMetrics());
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
    return state instanceof State.Starting
        || !external.values().stream().allMatch(ExternalSet::hasServed);
  }

  /** Whether a replica is on its way into or out of service. */
  public boolean isChanging() {
    return replicas.stream()
        .anyMatch(
            each -> each.phase == Replica.Phase.STOPPING || each.phase == Replica.Phase.STARTING);
  }

  /** The port on this node of each deployment. */
  public Map<String, Integer> ports() {
    return routes.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().port()));
  }

  /** The number of replicas that take each deployment's next requests. */
  public Map<String, Integer> inService() {
    Map<String, Integer> counts = new HashMap<>();
    started.forEach((alias, set) -> counts.put(alias, set.inService()));
    external.forEach((alias, set) -> counts.put(alias, set.inService()));
    return counts;
  }

  /** For each deployment whose servers have current metrics. */
  public Map<String, ServerLoad> loads() {
    Map<String, ServerLoad> loads = new HashMap<>();
    routes.forEach((alias, route) -> route.load().ifPresent(load -> loads.put(alias, load)));
    return loads;
  }

  public long requests() {
    return routes.values().stream().mapToLong(Route::requests).sum();
  }

  /** See {@link Route#progress}. */
  public double progress() {
    return routes.values().stream().mapToDouble(Route::progress).sum();
  }

  public void count(FromWorker.Judged answers) {
    requireNonNull(routes.get(answers.alias()))
        .judged(answers.replica(), answers.good(), answers.bad());
  }

  /** Why each replica was taken out. */
  public List<String> sickReplicas() {
    return List.copyOf(sickReplicas);
  }

  /** Which model has held which GPUs of the pools, in order of time. */
  public List<Turn> turns() {
    long now = clock.elapsedMillis();
    return replicas.stream()
        .flatMap(replica -> replica.turns(now).stream())
        .sorted(Comparator.comparingLong(Turn::started))
        .toList();
  }

  private void reportSick(String reason) {
    JobLog.print(reason);
    sickReplicas.add(reason);
  }

  private Stream<ServerHandle> running() {
    return replicas.stream().flatMap(replica -> replica.running.stream());
  }

  /** With {@code auto}, the pace itself keeps the queues short, and no request is refused. */
  private static Backpressure backpressure(ResolvedPlan plan, Deployment deployment) {
    Backpressure authored = deployment.server().queueBackpressure();
    return plan.invocation().authored().concurrency().isAuto(deployment.modelAlias())
        ? new Backpressure(Integer.MAX_VALUE, authored.retryAfterSeconds())
        : authored;
  }

  /** Stops all servers for good, and waits for them. */
  public void stop() {
    if (state instanceof State.Closed) {
      return;
    }
    state = new State.Closed();
    routes.values().forEach(Route::close);
    servers.endRequests();
    List<Replica> holding = replicas.stream().filter(Replica::holdsItsGpus).toList();
    holding.forEach(Replica::stop);
    for (Replica replica : holding) {
      replica.stopping.join();
      replica.end(clock.elapsedMillis());
    }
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
