package dev.plumbline.runner.locking.python;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.system.FileChanges;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.wire.Nothing;
import dev.plumbline.wire.PythonCommands;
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
      for (String file :
          PythonWorker.of(host, plan).ask(PythonCommands.PLUGIN_FILES, new Nothing()).files()) {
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
