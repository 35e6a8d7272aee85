package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Backpressure;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerCommand;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.launch.SharedRoot;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.pace.ServerLoad;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.node.endpoint.Endpoint;
import dev.plumbline.runner.node.endpoint.Upstream;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.ReadinessState;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All of a job's servers and their endpoints. Closing it leaves no process behind. */
final class Serving implements AutoCloseable {
  private final Host host;
  private final Allocation allocation;
  private final RandomSeeds seeds;
  private final WorkerRequest request;
  private final Logs logs;
  private final ResolvedPlan plan;
  private final ServingLog readiness;
  private final Ports ports = new Ports();
  private final List<ServerProcess> unstarted = new ArrayList<>();

  /** Until all are ready. They then belong to {@code replicaSets}. */
  private final List<RunningServer> servers = new ArrayList<>();

  private final List<ReplicaSet> replicaSets = new ArrayList<>();
  private final List<String> sickReplicas = new ArrayList<>();
  private final Map<String, List<Backend>> backends = new HashMap<>();
  private final Map<String, Endpoint> endpoints = new LinkedHashMap<>();
  private @Nullable Site site;
  private boolean hasServed;
  private boolean isClosed;

  private record Site(ServerLauncher launcher, Upstream upstream, Instant start) {}

  Serving(
      Host host,
      Allocation allocation,
      WorkerRequest request,
      RandomSeeds seeds,
      ServingLog readiness,
      Logs logs) {
    this.host = host;
    this.allocation = allocation;
    this.seeds = seeds;
    this.request = request;
    this.logs = logs;
    this.plan = request.plan();
    this.readiness = readiness;
  }

  /** Starts no server unless {@code isNeeded}. */
  void start(boolean isNeeded) throws AttemptStoppedException, RunnerException {
    if (!isNeeded || plan.deployments().isEmpty()) {
      hasServed = true;
      return;
    }
    readiness.enter(ReadinessState.PENDING);
    List<ServerProcess> processes = ServerProcess.allOf(plan);
    Nodes nodes = Nodes.of(host, plan, allocation);
    Placement placement =
        new Placement(
            allocation.job(), nodes.names(), nodes.addresses(), ports.hold(nodes, processes));
    record(processes, placement);
    processes.stream()
        .filter(process -> process.rank() == 0)
        .forEach(process -> backendsOf(process.deployment()).add(backendOf(process, placement)));
    processes.stream()
        .sorted(Comparator.comparingLong(ServerProcess::delaySeconds))
        .forEach(unstarted::add);

    site =
        new Site(
            new ServerLauncher(nodes, placement, seeds),
            new Upstream(host.variable(ServerCommand.KEY.text()).orElseThrow()),
            Instant.now());
    readiness.enter(ReadinessState.STARTING);
  }

  /** Starts the servers whose start delay has passed, and notes when all servers answer. */
  void advance() throws AttemptStoppedException, RunnerException {
    if (site == null || hasServed) {
      return;
    }
    // The delay lets earlier servers fill the caches. Once they are ready, the others need not
    // wait.
    boolean areAllReady = !servers.isEmpty() && servers.stream().allMatch(RunningServer::isReady);
    if (areAllReady && unstarted.isEmpty()) {
      hasServed = true;
      endpoints.values().forEach(Endpoint::followMetrics);
      servers.forEach(RunningServer::saveCache);
      for (ResolvedDeployment deployment : plan.deployments()) {
        replicaSets.add(replicaSet(deployment, site));
      }
      servers.clear();
      readiness.enter(ReadinessState.READY);
      return;
    }
    for (ServerProcess next : List.copyOf(unstarted)) {
      if ((areAllReady || !site.start.plusSeconds(next.delaySeconds()).isAfter(Instant.now()))
          && !mustWait(next, site.launcher)) {
        unstarted.remove(next);
        servers.add(start(next, 0, site));
      }
    }
    readiness.report(
        servers.stream()
            .filter(server -> !server.isReady())
            .collect(
                Collectors.toMap(
                    server -> server.process().deployment().deploymentId(),
                    RunningServer::state,
                    (first, _) -> first)));
  }

  /** Whether all servers have been ready. */
  boolean hasServed() {
    return hasServed;
  }

  /**
   * A server waits for one that is loading onto the same GPU, and for one that is starting a
   * container from their common image.
   */
  private boolean mustWait(ServerProcess next, ServerLauncher launcher) {
    Optional<SharedRoot> root = launcher.sharedRoot(next);
    return servers.stream()
        .anyMatch(other ->
            (!other.isReady() && other.process().sharesGpuWith(next))
                || (!other.hasBegun()
                    && root.isPresent()
                    && launcher.sharedRoot(other.process()).equals(root)));
  }

  List<Backend> backends() {
    return backends.values().stream().flatMap(List::stream).toList();
  }

  long requests() {
    return backends().stream().mapToLong(Backend::requests).sum();
  }

  private static Backend backendOf(ServerProcess process, Placement placement) {
    return new Backend(placement.reach(process.node()), placement.port(process.http()));
  }

  private List<Backend> backendsOf(ResolvedDeployment deployment) {
    return backends.computeIfAbsent(deployment.authored().modelAlias(), _ -> new ArrayList<>());
  }

  /** For each alias whose servers have current metrics. */
  Map<String, ServerLoad> loads() {
    Map<String, ServerLoad> loads = new HashMap<>();
    endpoints.forEach(
        (alias, endpoint) -> endpoint.load().ifPresent(load -> loads.put(alias, load)));
    return loads;
  }

  void count(WorkerMessages.Judged answers) {
    requireNonNull(backends.get(answers.alias()))
        .get(answers.replica())
        .judged(answers.good(), answers.bad());
  }

  /** Why each replica was taken out. */
  List<String> sickReplicas() {
    return List.copyOf(sickReplicas);
  }

  boolean isRestarting() {
    return replicaSets.stream().anyMatch(ReplicaSet::isRestarting);
  }

  /** Throws if a server has died. Takes out a sick replica, and starts it again. */
  void watch() throws AttemptStoppedException, RunnerException {
    if (!isClosed) {
      for (RunningServer server : servers) {
        server.requireAlive(false);
      }
      for (ReplicaSet replicas : replicaSets) {
        replicas.step();
      }
    }
  }

  private ReplicaSet replicaSet(ResolvedDeployment deployment, Site at) {
    ReplicaSet replicas =
        new ReplicaSet(
            requireNonNull(endpoints.get(deployment.authored().modelAlias())),
            at.upstream,
            TestRequest.of(request, deployment),
            (process, restarts) -> start(process, restarts, at),
            reason -> {
              JobLog.print(reason);
              sickReplicas.add(reason);
            });
    Iterator<Backend> backend = backendsOf(deployment).iterator();
    servers.stream()
        .filter(server ->
            server.process().deployment().deploymentId().equals(deployment.deploymentId()))
        .collect(
            Collectors.groupingBy(
                server -> server.process().replica(), TreeMap::new, Collectors.toList()))
        .values()
        .forEach(ranks -> replicas.add(backend.next(), ranks));
    return replicas;
  }

  private RunningServer start(ServerProcess process, int restarts, Site at)
      throws AttemptStoppedException, RunnerException {
    RunningServer server = new RunningServer(process, restarts, at.launcher, logs);
    if (process.rank() == 0) {
      Backend backend = backendOf(process, at.launcher.placement());
      Thread.ofVirtual()
          .start(() ->
              server.probe(at.upstream, backend, TestRequest.of(request, process.deployment())));
    }
    return server;
  }

  /** Returns each alias's port. No request may be sent before the servers are ready. */
  Map<String, Integer> openEndpoints() throws AttemptStoppedException {
    if (site == null) {
      return Map.of();
    }
    try {
      for (ResolvedDeployment deployment : plan.deployments()) {
        endpoints.put(
            deployment.authored().modelAlias(),
            new Endpoint(
                site.upstream,
                backendsOf(deployment),
                backpressure(deployment),
                plan.client().ports().get(endpoints.size()).port()));
      }
    } catch (IOException failure) {
      throw new AttemptStoppedException(
          Failure.Cause.NODE_FAILURE, "no port can be opened: {}", Sources.reason(failure));
    }
    return endpoints.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().port()));
  }

  /** With {@code auto}, the pace itself keeps the queues short, and no request is refused. */
  private Backpressure backpressure(ResolvedDeployment deployment) {
    Backpressure authored = deployment.authored().server().queueBackpressure();
    return plan.invocation().authored().concurrency().isAuto(deployment.authored().modelAlias())
        ? new Backpressure(Integer.MAX_VALUE, authored.retryAfterSeconds())
        : authored;
  }

  private void record(List<ServerProcess> processes, Placement placement) throws RunnerException {
    Node places =
        Node.of(
            processes,
            process ->
                Node.Mapping.EMPTY
                    .with("name", process.name())
                    .with("node", placement.hosts().get(process.node()))
                    .with("planned_port", Node.of(process.http().port()))
                    .with("port", Node.of(placement.port(process.http()))));
    readiness.placed(places);
  }

  @Override
  public void close() {
    stop();
  }

  /** A server does not stop while it has an open request, so the requests are closed first. */
  void stop() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    endpoints.values().forEach(Endpoint::close);
    if (site != null) {
      site.upstream.close();
    }
    servers.forEach(RunningServer::requestStop);
    replicaSets.forEach(ReplicaSet::requestStop);
    servers.forEach(RunningServer::close);
    replicaSets.forEach(ReplicaSet::close);
    ports.close();
    if (site != null) {
      site.launcher.close();
      JobLog.bestEffort(() -> readiness.enter(ReadinessState.STOPPED));
    }
  }
}
