package dev.plumbline.runner.node;

import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.ReadinessState;
import java.util.Map;

/** Where a job says how far its servers have come. */
interface ServingLog {
  void enter(ReadinessState state) throws RunnerException;

  /** Why each deployment is not ready yet. */
  void report(Map<DeploymentId, String> reasons);

  /** Each server's node and port, for information only. */
  void placed(Node servers) throws RunnerException;
}
