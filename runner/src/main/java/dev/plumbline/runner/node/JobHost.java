package dev.plumbline.runner.node;

import dev.plumbline.launch.ServerCommand;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RetryPolicy;
import dev.plumbline.runner.locking.hub.Hub;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.system.Host;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.HexFormat;

/** The environment of a job's servers and workers. */
final class JobHost {
  private JobHost() {}

  /** Adds a new random key, without which the job's servers answer no request. */
  static Host of(Host host) {
    byte[] key = new byte[24];
    new SecureRandom().nextBytes(key);
    // A container cannot read the file that has the Hub token, so servers get the token as a
    // variable.
    return Hub.token(host)
        .map(token -> host.with("HF_TOKEN", token))
        .orElse(host)
        .with(ServerCommand.KEY.text(), HexFormat.of().formatHex(key));
  }

  /** When the job must begin to stop. */
  static Instant deadline(ResolvedPlan plan, Allocation allocation) {
    long limit = plan.submission().timeLimit().billedSeconds();
    return allocation
        .endTime()
        .orElse(Instant.now().plusSeconds(limit))
        .minusSeconds(RetryPolicy.secondsToShutDown(limit));
  }
}
