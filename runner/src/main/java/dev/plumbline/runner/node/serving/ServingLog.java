package dev.plumbline.runner.node.serving;

import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.ReadinessState;
import java.util.List;
import java.util.Map;

/** Where a job says how far its servers have come. */
public interface ServingLog {
  void enter(ReadinessState state) throws RunnerException;

  /** Why each deployment is not ready yet. */
  void report(Map<DeploymentId, String> reasons);

  /** Each server's node and port, for information only. */
  void placed(List<ServerProcess> processes, Placement placement) throws RunnerException;
}
