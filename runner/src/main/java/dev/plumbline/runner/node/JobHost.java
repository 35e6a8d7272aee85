package dev.plumbline.runner.node;

import dev.plumbline.launch.ServerCommand;
import dev.plumbline.runner.locking.hub.Hub;
import dev.plumbline.runner.system.Host;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The environment of a job's servers and workers. */
public final class JobHost {
  private JobHost() {}

  /** Adds a new random key, without which the job's servers answer no request. */
  public static Host of(Host host) {
    byte[] key = new byte[24];
    new SecureRandom().nextBytes(key);
    // A container cannot read the file that has the Hub token, so servers get the token as a
    // variable.
    return Hub.token(host)
        .map(token -> host.with("HF_TOKEN", token))
        .orElse(host)
        .with(ServerCommand.KEY.text(), HexFormat.of().formatHex(key));
  }
}
