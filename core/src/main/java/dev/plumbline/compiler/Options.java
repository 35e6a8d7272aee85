package dev.plumbline.compiler;

import dev.plumbline.contracts.RunId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the command line adds to the files.
 *
 * @param cluster the profile to use, whatever the host
 * @param hostnames select the profile; if there are none, the lock's host names are used
 * @param runId null to derive it from the plan's content
 * @param isTolerant whether an error that could be allowed is only a warning
 */
public record Options(
    @Nullable String cluster, List<String> hostnames, @Nullable RunId runId, boolean isTolerant) {
  public static final Options NONE = new Options(null, List.of(), null);

  public Options {
    hostnames = List.copyOf(hostnames);
  }

  public Options(@Nullable String cluster, List<String> hostnames, @Nullable RunId runId) {
    this(cluster, hostnames, runId, false);
  }

  public Options tolerant() {
    return new Options(cluster, hostnames, runId, true);
  }
}
