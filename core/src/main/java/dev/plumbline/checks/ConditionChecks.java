package dev.plumbline.checks;

import dev.plumbline.config.GpusPerNode;
import dev.plumbline.resolve.Conditions;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The rules that need to know the cluster, the models or the seed. They are not applied to a stored
 * plan.
 */
public final class ConditionChecks {
  private ConditionChecks() {}

  /**
   * Resolves each {@code auto}. A value that cannot be resolved keeps a placeholder, and is marked
   * invalid.
   */
  public static Intent settle(Intent written, Conditions conditions, Findings findings) {
    Located<Integer> gpus = written.gpusPerNode();
    if (written.profile().value().gpusPerNode() == GpusPerNode.Word.AUTO && gpus.value() > 0) {
      if (conditions.gpusPerNode() == null) {
        findings.markInvalid(gpus.place());
      } else {
        gpus = conditions.gpusPerNode();
      }
    }
    Intent intent = written.withSizes(gpus, written.tensorParallel());
    return intent.withSizes(
        gpus,
        IntStream.range(0, intent.deployments().size())
            .mapToObj(index -> new FitChecks(intent, conditions, index, findings).tensorParallel())
            .toList());
  }

  public static void run(Intent intent, Conditions conditions, Findings findings) {
    if (!conditions.hasPins()) {
      ServerPolicy.withoutPins(intent, findings);
    }
    conditions
        .request(intent)
        .ifPresent(job -> ClusterChecks.check(job, conditions.architecture(), findings));
    for (int index = 0; index < intent.deployments().size() && !findings.isFull(); index++) {
      ServerPolicy.withModel(intent, conditions, index, findings);
      new FitChecks(intent, conditions, index, findings).check();
      if (conditions.hasPins()) {
        ServerPolicy.withPins(intent, conditions, index, findings);
      }
    }
    Long seedRows =
        intent
            .seedOnDisk()
            .flatMap(seed ->
                Optional.ofNullable(conditions.seedRows().get(seed.value().text()))
                    .map(rows -> SeedChecks.rows(intent, seed.place(), rows, findings)))
            .filter(rows -> rows > 0)
            .orElse(null);
    RepeatChecks.check(intent, conditions, seedRows, findings);
    ModelChecks.check(intent, conditions, findings);
    StarvationChecks.check(intent, findings);
  }
}
