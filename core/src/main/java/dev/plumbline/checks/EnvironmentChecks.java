package dev.plumbline.checks;

import dev.plumbline.checks.policy.RecordCount;
import dev.plumbline.checks.policy.SeedChecks;
import dev.plumbline.checks.policy.builder.ModelChecks;
import dev.plumbline.checks.policy.builder.RepeatChecks;
import dev.plumbline.checks.policy.cluster.ClusterChecks;
import dev.plumbline.checks.policy.serving.FitChecks;
import dev.plumbline.checks.policy.serving.ServerPolicy;
import dev.plumbline.checks.policy.serving.SharedServerChecks;
import dev.plumbline.checks.policy.serving.StarvationChecks;
import dev.plumbline.config.GpusPerNode;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The rules that need to know the cluster, the models or the seed. They are not applied to a stored
 * plan.
 */
public final class EnvironmentChecks {
  private EnvironmentChecks() {}

  /**
   * Resolves each {@code auto}, and the number of records. A value that cannot be resolved keeps a
   * placeholder, and is marked invalid.
   *
   * @param keptSizes by alias, the sizes that a run which exists has for {@code throughput}
   */
  public static Intent settle(
      Intent written,
      ObservedEnvironment observed,
      Map<String, Integer> keptSizes,
      Findings findings) {
    Located<Integer> gpus = written.gpusPerNode();
    if (written.profile().value().gpusPerNode() == GpusPerNode.Word.AUTO && gpus.value() > 0) {
      if (observed.gpusPerNode() == null) {
        findings.markInvalid(gpus.place());
      } else {
        gpus = observed.gpusPerNode();
      }
    }
    Intent intent =
        RecordCount.settle(written, observed, findings).withSizes(gpus, written.tensorParallel());
    return intent.withSizes(
        gpus,
        IntStream.range(0, intent.deployments().size())
            .mapToObj(index ->
                new FitChecks(intent, observed, index, findings)
                    .tensorParallel(
                        keptSizes.get(intent.deployments().get(index).value().modelAlias())))
            .toList());
  }

  public static void run(Intent intent, ObservedEnvironment observed, Findings findings) {
    if (!observed.hasPins()) {
      ServerPolicy.withoutPins(intent, findings);
    }
    observed
        .request(intent)
        .ifPresent(job -> ClusterChecks.check(job, observed.architecture(), findings));
    for (int index = 0; index < intent.deployments().size() && !findings.isFull(); index++) {
      ServerPolicy.withModel(intent, observed, index, findings);
      new FitChecks(intent, observed, index, findings).check();
      if (observed.hasPins()) {
        ServerPolicy.withPins(intent, observed, index, findings);
      }
    }
    Long seedRows =
        intent
            .seedOnDisk()
            .flatMap(seed ->
                observed
                    .tableRows(intent)
                    .map(rows -> SeedChecks.rows(intent, seed.place(), rows, findings)))
            .filter(rows -> rows > 0)
            .orElse(null);
    RepeatChecks.check(intent, observed, seedRows, findings);
    ModelChecks.check(intent, observed, findings);
    StarvationChecks.check(intent, findings);
    if (observed.hasPins()) {
      SharedServerChecks.copies(intent, findings);
    }
  }
}
