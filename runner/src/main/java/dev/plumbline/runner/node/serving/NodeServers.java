package dev.plumbline.runner.node.serving;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Backpressure;
import dev.plumbline.config.Binding;
import dev.plumbline.config.Deployment;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerCommand;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.locking.hub.HttpClients;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.node.Nodes;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.node.endpoint.Endpoint;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.node.endpoint.Upstream;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the servers as processes on the job's nodes. */
public final class NodeServers implements Servers {
  private final Host host;
  private final Allocation allocation;
  private final Logs logs;
  private final HeldPorts ports = new HeldPorts();
  private final List<Upstream> upstreams = new ArrayList<>();
  private @Nullable Placed placed;

  private record Placed(PlannedWork work, ServerLauncher launcher, Upstream upstream) {}

  public NodeServers(Host host, Allocation allocation, Logs logs) {
    this.host = host;
    this.allocation = allocation;
    this.logs = logs;
  }

  @Override
  public Placement place(PlannedWork work, RandomSeeds seeds, List<ServerProcess> processes)
      throws AttemptStoppedException, RunnerException {
    Nodes nodes = Nodes.of(host, work.plan(), allocation);
    Placement placement =
        new Placement(
            allocation.job(), nodes.names(), nodes.addresses(), ports.hold(nodes, processes));
    placed = new Placed(work, new ServerLauncher(nodes, placement, seeds), new Upstream(key()));
    upstreams.add(placed.upstream);
    return placement;
  }

  @Override
  public ServerHandle start(ServerProcess process, int restarts)
      throws AttemptStoppedException, RunnerException {
    Placed at = requireNonNull(placed);
    RunningServer.Contact contact =
        new RunningServer.Contact(
            at.upstream,
            backendOf(process),
            TestRequest.of(at.work, process.deployment().authored()));
    return RunningServer.start(process, restarts, at.launcher, contact, logs);
  }

  @Override
  public Route open(List<ServerProcess> replicas, Backpressure backpressure, int preferredPort)
      throws AttemptStoppedException {
    return endpoint(
        requireNonNull(placed).upstream,
        replicas.stream().map(this::backendOf).toList(),
        backpressure,
        preferredPort);
  }

  @Override
  public Connection connect(PlannedWork work, Deployment deployment, Backpressure backpressure)
      throws AttemptStoppedException, RunnerException {
    Binding.Secret secret = deployment.server().apiKey();
    Upstream upstream =
        new Upstream(
            key(),
            secret == null ? null : host.variable(secret.environment().text()).orElseThrow(),
            HttpClients.trust(host));
    upstreams.add(upstream);
    return new HttpConnection(
        upstream,
        endpoint(upstream, List.of(), backpressure, 0),
        deployment,
        TestRequest.of(work, deployment),
        logs);
  }

  private String key() {
    return host.variable(ServerCommand.KEY.text()).orElseThrow();
  }

  private static Endpoint endpoint(
      Upstream upstream, List<Backend> backends, Backpressure backpressure, int preferredPort)
      throws AttemptStoppedException {
    try {
      return new Endpoint(upstream, backends, backpressure, preferredPort);
    } catch (IOException failure) {
      throw new AttemptStoppedException(
          Failure.Cause.NODE_FAILURE, "no port can be opened: {}", Sources.reason(failure));
    }
  }

  private Backend backendOf(ServerProcess process) {
    Placement placement = requireNonNull(placed).launcher.placement();
    return new Backend(placement.reach(process.node()), placement.port(process.http()));
  }

  @Override
  public void endRequests() {
    upstreams.forEach(Upstream::close);
  }

  @Override
  public void close() {
    ports.close();
    if (placed != null) {
      placed.launcher.close();
    }
  }
}
