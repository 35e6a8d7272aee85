package dev.plumbline.runner.node.serving;

import dev.plumbline.launch.Placement;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.launch.SharedRoot;
import dev.plumbline.plan.ResolvedPlan;
import java.time.Instant;
import java.util.Optional;

/**
 * Says when a server process may start. {@code since} is when the job began to start its servers.
 */
record StartOrder(ResolvedPlan plan, Placement placement, Instant since) {
  /**
   * The delay lets earlier servers fill the caches. Once they are ready, the others need not wait.
   */
  boolean isDue(ServerProcess next, boolean areOthersReady, Instant now) {
    return areOthersReady || !since.plusSeconds(next.delaySeconds()).isAfter(now);
  }

  /**
   * A server waits for one that is loading onto the same GPU, and for one that is unpacking their
   * common image.
   */
  boolean mustWait(ServerProcess next, ServerHandle other) {
    return (!other.isReady() && other.process().sharesGpuWith(next))
        || (!other.hasBegun()
            && rootOf(next)
                .filter(root -> rootOf(other.process()).equals(Optional.of(root)))
                .isPresent());
  }

  private Optional<SharedRoot> rootOf(ServerProcess process) {
    return SharedRoot.of(plan, process, placement);
  }
}
