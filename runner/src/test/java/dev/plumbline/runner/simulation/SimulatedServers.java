package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Backpressure;
import dev.plumbline.config.Deployment;
import dev.plumbline.dispatch.Replicas;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.pace.CacheCounts;
import dev.plumbline.pace.ServerLoad;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.node.serving.ServerHandle;
import dev.plumbline.runner.node.serving.Servers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.ToLongFunction;

/** The replicas of a job's deployments, and the routes to them. */
final class SimulatedServers implements Servers {
  static final long LOADING_MILLIS = 20_000;
  static final int SLOTS = 8;

  /** Every server that has been started, in order. */
  final List<Server> started = new ArrayList<>();

  private final SimulatedClock clock;
  private final ToLongFunction<String> answerMillis;
  private final Map<String, Deployed> byAlias = new HashMap<>();

  /** A request of a worker that has ended is withdrawn. */
  record Request(BooleanSupplier isWanted, IntConsumer answer) {}

  final class Server implements ServerHandle {
    final ServerProcess process;
    final String alias;
    final int restarts;
    final List<Request> open = new ArrayList<>();
    boolean isHung;
    boolean hasDied;
    boolean isStopped;
    private final Set<Request> running = Collections.newSetFromMap(new IdentityHashMap<>());
    private final long readyAt = clock.elapsedMillis() + LOADING_MILLIS;
    private long answers;
    private long good;

    Server(ServerProcess process, int restarts) {
      this.process = process;
      this.alias = process.deployment().authored().modelAlias();
      this.restarts = restarts;
    }

    private void admit() {
      for (Request request : open.subList(0, Math.min(SLOTS, open.size()))) {
        if (running.add(request)) {
          clock.after(answerMillis.applyAsLong(alias), () -> end(request));
        }
      }
    }

    private void end(Request request) {
      running.remove(request);
      if (isWorking() && open.remove(request)) {
        answers++;
        request.answer.accept(process.replica());
      }
      if (isWorking()) {
        admit();
      }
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

  SimulatedServers(SimulatedClock clock, ToLongFunction<String> answerMillis) {
    this.clock = clock;
    this.answerMillis = answerMillis;
  }

  Server replica(int number) {
    return deployed(SimulatedJobs.ALIAS).latest.get(number);
  }

  void send(String alias, Request request) {
    deployed(alias).send(request);
  }

  private Deployed deployed(String alias) {
    return byAlias.computeIfAbsent(alias, _ -> new Deployed());
  }

  @Override
  public Placement place(PlannedWork work, RandomSeeds seeds, List<ServerProcess> processes) {
    return Placement.example(work.plan());
  }

  @Override
  public ServerHandle start(ServerProcess process, int restarts) {
    assertThat(started)
        .as("a replica's GPUs are free when it starts")
        .noneMatch(other -> !other.isStopped && other.process.sharesGpuWith(process));
    Server server = new Server(process, restarts);
    deployed(server.alias).latest.put(process.replica(), server);
    started.add(server);
    return server;
  }

  @Override
  public Route open(List<ServerProcess> replicas, Backpressure backpressure, int preferredPort) {
    return deployed(replicas.getFirst().deployment().authored().modelAlias());
  }

  @Override
  public Connection connect(PlannedWork work, Deployment deployment, Backpressure backpressure) {
    throw new AssertionError("the simulated runs have no external server");
  }

  @Override
  public void endRequests() {}

  @Override
  public void close() {}

  private static final class Deployed implements Route {
    private final Map<Integer, Server> latest = new TreeMap<>();
    private final Set<Integer> inService = new TreeSet<>();
    private final List<Request> waiting = new ArrayList<>();
    private long requests;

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
        chosen.get().open.add(request);
        chosen.get().admit();
      }
    }

    private void sendAgain(List<Request> open) {
      List<Request> all = List.copyOf(open);
      open.clear();
      all.forEach(this::send);
    }

    @Override
    public Optional<ServerLoad> load() {
      List<ServerLoad> loads =
          inService.stream()
              .map(replica -> latest.get(replica).open.size())
              .map(open ->
                  new ServerLoad(
                      Math.min(SLOTS, open), Math.max(0, open - SLOTS), 0, CacheCounts.NONE))
              .toList();
      return Optional.of(ServerLoad.total(loads, CacheCounts.NONE)).filter(_ -> !loads.isEmpty());
    }

    @Override
    public int port() {
      return 17_000;
    }

    @Override
    public void followMetrics() {}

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
}
