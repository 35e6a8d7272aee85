package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerCommand;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.launch.SharedRoot;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.node.endpoint.Endpoint;
import dev.plumbline.runner.node.endpoint.Upstream;
import dev.plumbline.runner.protocol.Attempt;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All of a job's servers and their endpoints. Closing it leaves no process behind. */
final class Serving implements AutoCloseable {
  private final Host host;
  private final Allocation allocation;
  private final Attempt attempt;
  private final WorkerRequest request;
  private final Logs logs;
  private final ResolvedPlan plan;
  private final ReadinessLog readiness;
  private final Ports ports = new Ports();
  private final List<ServerProcess> unstarted = new ArrayList<>();
  private final List<RunningServer> servers = new ArrayList<>();
  private final Map<Identifier, List<Backend>> backends = new HashMap<>();
  private final List<Endpoint> endpoints = new ArrayList<>();
  private @Nullable Site site;
  private boolean hasServed;
  private boolean isClosed;

  private record Site(ServerLauncher launcher, Upstream upstream, Instant start) {}

  Serving(Host host, Allocation allocation, Attempt attempt, WorkerRequest request, Logs logs) {
    this.host = host;
    this.allocation = allocation;
    this.attempt = attempt;
    this.request = request;
    this.logs = logs;
    this.plan = attempt.run().plan();
    this.readiness = new ReadinessLog(attempt);
  }

  void start() throws AttemptStoppedException, RunnerException {
    if (plan.deployments().isEmpty()) {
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
        .sorted(Comparator.comparingLong(ServerProcess::delaySeconds))
        .forEach(unstarted::add);
    RandomSeeds seeds =
        new RandomSeeds(
            plan, attempt.shard().shardIndex(), attempt.manifest().value().attemptOrdinal());
    site =
        new Site(
            new ServerLauncher(nodes, placement, seeds),
            new Upstream(host.variable(ServerCommand.KEY.text()).orElseThrow()),
            Instant.now());
    readiness.enter(ReadinessState.STARTING);
  }

  /**
   * Starts the servers whose start delay has passed, and opens the endpoints once all servers
   * answer.
   */
  boolean isReady() throws AttemptStoppedException, RunnerException {
    if (site == null) {
      return true;
    }
    // The delay lets earlier servers fill the caches. Once they are ready, the others need not
    // wait.
    boolean areAllReady = !servers.isEmpty() && servers.stream().allMatch(RunningServer::isReady);
    if (areAllReady && unstarted.isEmpty()) {
      open(site);
      return true;
    }
    for (ServerProcess next : List.copyOf(unstarted)) {
      if ((areAllReady || !site.start.plusSeconds(next.delaySeconds()).isAfter(Instant.now()))
          && !mustWait(next, site.launcher)) {
        unstarted.remove(next);
        start(next, site);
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
    return false;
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

  List<Integer> endpoints() {
    return endpoints.stream().map(Endpoint::port).toList();
  }

  List<Backend> backends() {
    return backends.values().stream().flatMap(List::stream).toList();
  }

  void requireAlive() throws AttemptStoppedException {
    for (RunningServer server : isClosed ? List.<RunningServer>of() : servers) {
      server.requireAlive(hasServed);
    }
  }

  private void start(ServerProcess process, Site at)
      throws AttemptStoppedException, RunnerException {
    RunningServer server = new RunningServer(process, at.launcher, logs);
    servers.add(server);
    if (process.rank() == 0) {
      Backend backend =
          new Backend(
              at.launcher.placement().reach(process.node()),
              at.launcher.placement().port(process.http()));
      backends.computeIfAbsent(key(process.deployment()), _ -> new ArrayList<>()).add(backend);
      Thread.ofVirtual()
          .start(() ->
              server.probe(at.upstream, backend, request.generationType(process.deployment())));
    }
  }

  private void open(Site at) throws AttemptStoppedException, RunnerException {
    try {
      for (ResolvedDeployment deployment : plan.deployments()) {
        endpoints.add(
            new Endpoint(
                at.upstream,
                requireNonNull(backends.get(key(deployment))),
                deployment.authored().server().queueBackpressure(),
                plan.client().ports().get(endpoints.size()).port()));
      }
    } catch (IOException failure) {
      throw new AttemptStoppedException(
          Failure.Cause.NODE_FAILURE, "no port can be opened: {}", Sources.reason(failure));
    }
    hasServed = true;
    servers.forEach(RunningServer::saveCache);
    readiness.enter(ReadinessState.READY);
  }

  private static Identifier key(ResolvedDeployment deployment) {
    return new Identifier(deployment.deploymentId().text());
  }

  /** Records each server's node and port, for information only. */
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
    attempt
        .run()
        .store()
        .replace(attempt.folder().resolve("servers.json"), Canonical.PRETTY.bytes(places));
  }

  /** A server does not stop while it has an open request, so the requests are closed first. */
  @Override
  public void close() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    endpoints.forEach(Endpoint::close);
    if (site != null) {
      site.upstream.close();
    }
    servers.forEach(RunningServer::requestStop);
    servers.forEach(RunningServer::close);
    ports.close();
    if (site != null) {
      site.launcher.close();
      JobLog.bestEffort(() -> readiness.enter(ReadinessState.STOPPED));
    }
  }
}
