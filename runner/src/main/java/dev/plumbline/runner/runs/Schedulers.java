package dev.plumbline.runner.runs;

import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.platform.LocalPlatform;
import dev.plumbline.platform.Platform;
import dev.plumbline.platform.SlurmPlatform;
import dev.plumbline.runner.scheduler.SchedulerFactory;
import dev.plumbline.runner.scheduler.local.LocalFactory;
import dev.plumbline.runner.scheduler.slurm.SlurmFactory;
import dev.plumbline.runner.system.Host;

/** The one place where a plan's scheduler is chosen. */
public final class Schedulers {
  private Schedulers() {}

  public static SchedulerFactory of(Host host, ResolvedPlan plan) {
    return switch (Platform.of(plan)) {
      case SlurmPlatform _ -> new SlurmFactory(host, plan);
      case LocalPlatform _ -> new LocalFactory(host, plan);
    };
  }
}
