package dev.plumbline.cli;

import dev.plumbline.runner.files.Host;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Runs the usual commands once, so that the JVM can record what they load in its start-up cache.
 */
final class Training {
  private Training() {}

  /** The argument is the folder of the examples. */
  public static void main(String[] arguments) {
    Startup.prepareInBackground();
    var _ = Host.current();
    Host host = new Host(Path.of(arguments[0]).toAbsolutePath(), Map.of());
    Terminal silent =
        new Terminal(OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false);
    String example = " questions/run.yaml --profile-file profile.yaml";
    for (String line :
        List.of(
            "plan" + example + " -o plan.json",
            "plan" + example + " --run-id run-1 --hostname login1 --format json",
            "plan" + example + " --cluster none --format json",
            "check mistakes/run.yaml --profile-file profile.yaml --offline",
            "show plan.json",
            "verify finished-run",
            "verify finished-run --format json",
            "join attempt finished-run/resolved-plan.json finished-run/run.json",
            "explain syntax",
            "--help")) {
      if (Plumb.run(List.of(line.split(" ", -1)), host, silent) == Exit.BUG) {
        throw new IllegalStateException("plumb " + line);
      }
    }
  }
}
