package dev.plumbline.runner.node.serving;

import dev.plumbline.config.Backpressure;
import dev.plumbline.config.Deployment;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.system.RunnerException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The nodes and the network on which a job's servers run. Closing it frees all that it has
 * reserved.
 */
public interface Servers extends AutoCloseable {
  /**
   * Reserves a node and ports for each process. It comes before {@link #start} and {@link #open}.
   */
  Placement place(PlannedWork work, RandomSeeds seeds, List<ServerProcess> processes)
      throws AttemptStoppedException, RunnerException;

  /** {@code restarts} counts the earlier starts of this process in the job. */
  ServerHandle start(ServerProcess process, int restarts)
      throws AttemptStoppedException, RunnerException;

  /** {@code replicas} has the process of each that takes requests. */
  Route open(List<ServerProcess> replicas, Backpressure backpressure, int preferredPort)
      throws AttemptStoppedException;

  /** For servers that someone else has started. It has none until they are added. */
  Connection connect(PlannedWork work, Deployment deployment, Backpressure backpressure)
      throws AttemptStoppedException, RunnerException;

  /**
   * The way to a deployment's external servers, which are numbered in the order in which they are
   * added.
   */
  interface Connection {
    Route route();

    void add(String url);

    /** Sends a small request. Completes with what is wrong with the server, if anything is. */
    CompletableFuture<Optional<Complaint>> test(int server, Duration timeout);

    /** Without {@code isCertain}, the server may only be busy. */
    record Complaint(String words, boolean isCertain) {}
  }

  /** Ends the job's own requests. A server does not stop while it has one open. */
  void endRequests();

  @Override
  void close();
}
