package dev.plumbline.runner.locking.python;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.system.FileChanges;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/**
 * A lock pins an installed plugin by its version, which stays the same while its author edits it.
 */
public final class PluginTimes {
  private PluginTimes() {}

  /** When each file of such plugins last changed. Empty if the builder can use no plugin. */
  public static Map<String, Instant> of(Host host, ResolvedPlan plan, Builder builder)
      throws RunnerException {
    Map<String, Instant> times = new TreeMap<>();
    if (builder.hasPlugins() || !builder.seedIsBuiltIn()) {
      Worker worker = new Worker(host, Path.of(plan.client().runtime().pythonExecutable().text()));
      for (String file :
          Json.strings(worker.ask("plugin_files", Node.Mapping.EMPTY).get("files"))) {
        if (!AbsolutePath.FORMAT.accepts(file)) {
          throw RunnerException.of(
                  Code.CLIENT_PYTHON,
                  "the plugin's file `{}` has a name that a plan cannot hold",
                  file)
              .help("rename it, or move it out of the plugin's package");
        }
        times.put(
            file,
            FileChanges.latest(Path.of(file), Path.of(plan.workspace().root().text()))
                .orElseGet(Instant::now));
      }
    }
    return times;
  }
}
