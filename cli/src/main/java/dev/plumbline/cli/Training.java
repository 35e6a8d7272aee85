package dev.plumbline.cli;

import dev.plumbline.runner.system.Host;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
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
    run(Path.of(arguments[0]).toAbsolutePath());
  }

  /**
   * How each command has ended. One that stops early leaves the rest of its code out of the cache.
   */
  static Map<String, Exit> run(Path examples) {
    Host host =
        new Host(
            examples,
            Map.of(
                "PATH",
                examples + "/site/bin",
                "PLUMB_HOME",
                examples + "/site/home",
                "XDG_CACHE_HOME",
                examples + "/cache"));
    Terminal silent =
        new Terminal(OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false);
    String example =
        " questions/run.yaml --profile-file profile.yaml --lock questions/run.lock.json";
    String site = " --profile-file site/profile.yaml";
    Map<String, Exit> exits = new LinkedHashMap<>();
    for (String line :
        List.of(
            "plan" + example + " -o plan.json",
            "plan" + example + " --run-id run-1 --hostname login1 --format json",
            "plan" + example + " --cluster none --format json",
            "check mistakes/run.yaml --profile-file profile.yaml --offline",
            "image add site/image.sqsh --name vllm --server vllm --server-version 0.22.0 --executable /vllm"
                + site,
            "check site/run.yaml" + site,
            "plan site/run.yaml" + site,
            "plan site/run.yaml" + site,
            "submit site/run.yaml" + site,
            "status" + site,
            "show plan.json",
            "verify finished-run",
            "verify finished-run --format json",
            "join attempt finished-run/resolved-plan.json finished-run/run.json",
            "explain syntax",
            "--help")) {
      exits.put(line, Plumb.run(List.of(line.split(" ", -1)), host, silent));
    }
    return exits;
  }
}
