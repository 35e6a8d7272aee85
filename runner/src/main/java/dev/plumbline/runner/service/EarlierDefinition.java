package dev.plumbline.runner.service;

import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reuse.Backends;
import dev.plumbline.reuse.Definition;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.FileChanges;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/**
 * What an earlier run's rows were made from. A lock of release 0.1.0 did not pin the files that
 * arguments name. But a file that has not been touched since that run began was then what it is
 * now, and so has today's pin.
 */
final class EarlierDefinition {
  private EarlierDefinition() {}

  static Definition of(Run run, ResolvedPlan now) throws RunnerException {
    Definition earlier = Definition.of(run.plan(), run.builder(), run.wheels());
    if (!earlier.extraPins().isEmpty()) {
      return earlier;
    }
    Map<String, Pin> known = new TreeMap<>(now.extraInputs().pins());
    known
        .keySet()
        .removeIf(key ->
            !key.startsWith("/")
                || FileChanges.latest(Path.of(key), Path.of(now.workspace().root().text()))
                    .filter(run.manifest().createdAt().instant()::isAfter)
                    .isEmpty());
    return earlier.withExtraPins(new Backends(run.plan(), known).pinsInUse());
  }
}
