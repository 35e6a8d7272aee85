package dev.plumbline.runner.node.serving;

import dev.plumbline.config.Backpressure;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.system.RunnerException;
import java.util.List;

/**
 * The nodes and the network on which a job's servers run. Closing it frees all that it has
 * reserved.
 */
public interface Servers extends AutoCloseable {
  /** Reserves a node and ports for each process. It comes before all other calls. */
  Placement place(PlannedWork work, RandomSeeds seeds, List<ServerProcess> processes)
      throws AttemptStoppedException, RunnerException;

  /** {@code restarts} counts the earlier starts of this process in the job. */
  ServerHandle start(ServerProcess process, int restarts)
      throws AttemptStoppedException, RunnerException;

  /** {@code replicas} has the process of each that takes requests. */
  Route open(List<ServerProcess> replicas, Backpressure backpressure, int preferredPort)
      throws AttemptStoppedException;

  /** Ends the job's own requests. A server does not stop while it has one open. */
  void endRequests();

  @Override
  void close();
}
