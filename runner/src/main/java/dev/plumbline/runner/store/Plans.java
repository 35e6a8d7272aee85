package dev.plumbline.runner.store;

import dev.plumbline.compiler.PlanReader;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.document.Limits;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import java.nio.file.Path;

/** Reads stored plans. */
public final class Plans {
  private Plans() {}

  /** The plan of the run or preview in this folder. */
  public static StoredPlan in(Host host, Path folder) throws RunnerException {
    return RunnerException.valueOrThrow(
        Sources.readRegular(host, folder.resolve(RunFolder.PLAN), Limits.PLAN)
            .then(PlanReader::read));
  }
}
