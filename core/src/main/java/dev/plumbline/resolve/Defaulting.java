package dev.plumbline.resolve;

import dev.plumbline.config.Invocation;
import dev.plumbline.lock.Lock;
import dev.plumbline.plan.Defaults;

/** Finds what a run file leaves to the defaults. */
public final class Defaulting {
  private Defaulting() {}

  public static Defaults of(Intent intent) {
    Invocation invocation = intent.invocation().value();
    Builder builder = intent.builder();
    return new Defaults(
        !intent.invocation().at("resume").isSet(),
        invocation.cutAnswers() == null,
        intent.allDeployments().stream()
            .map(deployment -> deployment.value().modelAlias())
            .filter(alias -> builder != null && Concurrency.isUnset(invocation, builder, alias))
            .toList());
  }

  /**
   * A lock names the build that runs its plan. Release 0.1.0 and data-designer-slurm know only
   * their own defaults.
   */
  public static boolean appliesTo(Lock lock) {
    return lock.pins() != null && !lock.packageVersion().equals(Lock.FIRST_RELEASE);
  }
}
