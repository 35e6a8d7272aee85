package dev.plumbline.runner.node.serving;

import dev.plumbline.launch.Supervisor;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What the first lines of a server's log say about how far its start came. Readiness is never
 * decided from them.
 */
public final class StartLog {
  /**
   * The errors of Pyxis, Enroot and Apptainer, and of a shell or an {@code srun} that lacks them.
   */
  private static final Pattern CONTAINER_ERROR =
      Pattern.compile(
          "error: pyxis: |unrecognized option '--container-|(apptainer|enroot): (command )?not found|^(FATAL: |\\[ERROR] |enroot-\\w+: )");

  /** Pyxis says first that it has failed, and then what Enroot has said. */
  private static final Pattern ENROOTS_ERROR =
      Pattern.compile("pyxis: +(\\[ERROR]|enroot-|nvidia-container-cli)");

  /** Later lines are the server's own. */
  private static final int MOST_LINES = 30;

  private int lines;
  private volatile boolean hasBegun;
  private volatile String containerError = "";

  /** Only one thread reads a log. */
  public void see(String line) {
    hasBegun = hasBegun || line.startsWith(Supervisor.STARTED);
    Pattern better = containerError.isEmpty() ? CONTAINER_ERROR : ENROOTS_ERROR;
    if (lines++ < MOST_LINES
        && !ENROOTS_ERROR.matcher(containerError).find()
        && better.matcher(line).find()) {
      containerError = line;
    }
  }

  /** Whether the step, and under Pyxis its container, has started. */
  boolean hasBegun() {
    return hasBegun;
  }

  public Optional<String> containerError() {
    return Optional.of(containerError.replaceFirst("^.*pyxis: +", "").strip())
        .filter(error -> !error.isEmpty());
  }
}
