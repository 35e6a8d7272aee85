package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Backpressure;
import dev.plumbline.dispatch.Replicas;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.pace.ServerLoad;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.node.serving.ServerHandle;
import dev.plumbline.runner.node.serving.Servers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;

/** The replicas of one deployment, and the route to them. */
final class SimulatedServers implements Servers, Route {
  private static final long LOADING_MILLIS = 20_000;

  /** Every server that has been started, in order. */
  final List<Server> started = new ArrayList<>();

  private final SimulatedClock clock;
  private final LongSupplier answerMillis;
  private final Map<Integer, Server> latest = new TreeMap<>();
  private final Set<Integer> inService = new TreeSet<>();
  private final List<Request> waiting = new ArrayList<>();
  private long requests;

  /** A request of a worker that has ended is withdrawn. */
  record Request(BooleanSupplier isWanted, IntConsumer answer) {}

  final class Server implements ServerHandle {
    final ServerProcess process;
    final int restarts;
    final List<Request> open = new ArrayList<>();
    boolean isHung;
    boolean hasDied;
    boolean isStopped;
    private final long readyAt = clock.elapsedMillis() + LOADING_MILLIS;
    private long answers;
    private long good;

    Server(ServerProcess process, int restarts) {
      this.process = process;
      this.restarts = restarts;
    }

    private void take(Request request) {
      open.add(request);
      clock.after(
          answerMillis.getAsLong(),
          () -> {
            if (isWorking() && open.remove(request)) {
              answers++;
              request.answer.accept(process.replica());
            }
          });
    }

    private boolean isWorking() {
      return !isHung && !hasDied && !isStopped;
    }

    @Override
    public ServerProcess process() {
      return process;
    }

    @Override
    public boolean hasBegun() {
      return true;
    }

    @Override
    public boolean isReady() {
      return clock.elapsedMillis() >= readyAt;
    }

    @Override
    public String state() {
      return "it is loading";
    }

    @Override
    public void saveCache() {}

    @Override
    public CompletableFuture<Boolean> test(Duration timeout) {
      CompletableFuture<Boolean> passes = new CompletableFuture<>();
      clock.after(isWorking() ? 100 : timeout.toMillis(), () -> passes.complete(isWorking()));
      return passes;
    }

    @Override
    public void requireAlive(boolean hasServed) throws AttemptStoppedException {
      if (hasDied) {
        throw stopped(Failure.Cause.SERVER_DIED, "has died");
      }
    }

    @Override
    public AttemptStoppedException stopped(Failure.Cause cause, String what) {
      return new AttemptStoppedException(cause, "{} {}", process.name(), what);
    }

    @Override
    public CompletableFuture<Void> stop() {
      isStopped = true;
      return CompletableFuture.completedFuture(null);
    }
  }

  SimulatedServers(SimulatedClock clock, LongSupplier answerMillis) {
    this.clock = clock;
    this.answerMillis = answerMillis;
  }

  Server replica(int number) {
    return latest.get(number);
  }

  /** It goes to the replica with the fewest open requests, or waits until one is in service. */
  void send(Request request) {
    Optional<Server> chosen =
        inService.stream()
            .map(latest::get)
            .min(Comparator.comparingInt(server -> server.open.size()));
    if (chosen.isEmpty()) {
      waiting.add(request);
    } else {
      requests++;
      chosen.get().take(request);
    }
  }

  private void sendAgain(List<Request> open) {
    List<Request> all = List.copyOf(open);
    open.clear();
    all.forEach(this::send);
  }

  @Override
  public Placement place(PlannedWork work, RandomSeeds seeds, List<ServerProcess> processes) {
    return Placement.example(work.plan());
  }

  @Override
  public ServerHandle start(ServerProcess process, int restarts) {
    Server server = new Server(process, restarts);
    Server before = latest.put(process.replica(), server);
    assertThat(before == null || before.isStopped)
        .as("a replica's GPUs are free when it starts")
        .isTrue();
    started.add(server);
    return server;
  }

  @Override
  public Route open(List<ServerProcess> replicas, Backpressure backpressure, int preferredPort) {
    return this;
  }

  @Override
  public void endRequests() {}

  @Override
  public int port() {
    return 17_000;
  }

  @Override
  public void followMetrics() {}

  @Override
  public Optional<ServerLoad> load() {
    return Optional.empty();
  }

  @Override
  public long requests() {
    return requests;
  }

  @Override
  public double progress() {
    return 0;
  }

  @Override
  public Replicas.Reading takeReading(int replica) {
    Server server = latest.get(replica);
    if (server == null) {
      return new Replicas.Reading(0, 0, 0, 0, 0, 0, 0, false, false);
    }
    server.open.removeIf(request -> !request.isWanted.getAsBoolean());
    Replicas.Reading reading =
        new Replicas.Reading(
            server.open.size(),
            server.answers,
            0,
            server.good,
            0,
            0,
            0,
            true,
            server.isWorking() && !server.open.isEmpty());
    server.answers = 0;
    server.good = 0;
    return reading;
  }

  @Override
  public void judged(int replica, long good, long bad) {
    latest.get(replica).good += good;
  }

  @Override
  public void putIn(int replica) {
    assertThat(latest.get(replica).isReady())
        .as("a replica gets requests only when it is ready")
        .isTrue();
    inService.add(replica);
    sendAgain(waiting);
  }

  @Override
  public void drain(int replica) {
    inService.remove(replica);
  }

  @Override
  public void takeOut(int replica) {
    drain(replica);
    Optional.ofNullable(latest.get(replica)).ifPresent(server -> sendAgain(server.open));
  }

  @Override
  public void close() {}
}
