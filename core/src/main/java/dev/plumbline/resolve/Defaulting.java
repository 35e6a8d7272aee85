package dev.plumbline.resolve;

import dev.plumbline.config.Invocation;
import dev.plumbline.lock.Lock;
import dev.plumbline.plan.Defaults;
import dev.plumbline.shape.Located;

/** Finds what a run file leaves to the defaults. */
public final class Defaulting {
  private Defaulting() {}

  public static Defaults of(Intent intent) {
    Invocation invocation = intent.invocation().value();
    Builder builder = intent.builder();
    return new Defaults(
        !intent.invocation().at("resume").isSet(),
        invocation.cutAnswers() == null,
        intent.deployments().stream()
            .map(deployment -> deployment.value().modelAlias())
            .filter(alias -> builder != null && Concurrency.isUnset(invocation, builder, alias))
            .toList());
  }

  /**
   * A lock names the build that runs its plan. Release 0.1.0 and data-designer-slurm know only
   * their own defaults.
   */
  public static boolean appliesTo(Lock lock) {
    return lock.pins() != null && !lock.packageVersion().equals("0.1.0");
  }

  public static Intent with(Intent intent, Invocation invocation) {
    return new Intent(
        new Located<>(invocation, intent.invocation().place()),
        intent.client(),
        intent.deploymentList(),
        intent.deployments(),
        intent.arrayTasks(),
        intent.submission(),
        intent.retry(),
        intent.output(),
        intent.builder(),
        intent.aliases(),
        intent.profile(),
        intent.gpusPerNode(),
        intent.tensorParallel(),
        intent.sourceRoot(),
        intent.runId(),
        intent.reuse());
  }
}
