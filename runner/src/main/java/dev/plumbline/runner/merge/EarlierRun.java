package dev.plumbline.runner.merge;

import dev.plumbline.config.Shaping;
import dev.plumbline.document.Limits;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.CollectionResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The run of a stage that has led to another run's seed. */
record EarlierRun(Shaping.EarlierStage stage, Run run) {
  static List<EarlierRun> allOf(Host host, ResolvedPlan plan) throws RunnerException {
    List<EarlierRun> all = new ArrayList<>();
    for (Shaping.EarlierStage stage : plan.destination().shaping().earlierStages()) {
      Path folder = Path.of(plan.workspace().run(stage.runId()).root().text());
      all.add(new EarlierRun(stage, Run.open(Plans.in(host, folder), DiskStore.at(folder))));
    }
    return all;
  }

  Path dataset() {
    return Path.of(run.plan().destination().root().text());
  }

  CollectionResult result(Host host) throws RunnerException {
    return RunnerException.valueOrThrow(
            Sources.readRegular(host, dataset().resolve(CollectionResult.FILE), Limits.FILE)
                .then(CollectionResult.FORMAT::read))
        .value();
  }
}
