package dev.plumbline.runner.job;

import dev.plumbline.journal.Failure;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.process.Processes;
import dev.plumbline.runner.process.Program;
import dev.plumbline.runner.slurm.Slurm;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The nodes of this job. */
record Nodes(Host host, ResolvedPlan plan, List<String> names) {

  static String ownName(Host host, ResolvedPlan plan) {
    return host.setting("SLURMD_NODENAME")
        .filter(_ -> !plan.isLocal())
        .or(() -> host.names().stream().findFirst())
        .orElse("localhost");
  }

  /** This one comes first, since the client runs here. */
  static Nodes of(Host host, ResolvedPlan plan) throws Stopped {
    List<String> names = new ArrayList<>(List.of(ownName(host, plan)));
    try {
      if (plan.nodeCount() > 1) {
        slurm(host, plan)
            .ask("scontrol", "show", "hostnames", host.setting("SLURM_JOB_NODELIST").orElse(""))
            .lines()
            .filter(name -> !names.contains(name))
            .forEach(names::add);
      }
    } catch (Obstacle obstacle) {
      throw new Stopped(Failure.Cause.KILLED, "{}", obstacle.reason());
    }
    if (names.size() < plan.nodeCount()) {
      throw new Stopped(
          Failure.Cause.SETUP,
          "the job has {}, and the plan needs {}",
          Words.count(names.size(), "node"),
          plan.nodeCount());
    }
    return new Nodes(host, plan, names);
  }

  /**
   * A command that starts with {@code srun}, or else is to run here in a process group of its own.
   */
  ProcessBuilder command(List<String> words, Host environment) throws Stopped {
    List<String> whole = new ArrayList<>(words);
    if (plan.isLocal()) {
      whole = new Processes(host).detached(words);
    } else {
      whole.set(0, slurm(host, plan).bin().resolve(words.getFirst()).toString());
    }
    return new Program(environment, whole, Duration.ZERO).builder();
  }

  /** A node need not have Slurm where the login node has it. */
  private static Slurm slurm(Host host, ResolvedPlan plan) throws Stopped {
    return Slurm.find(host, plan.schedulerBinPath())
        .or(() -> Slurm.find(host, null))
        .orElseThrow(() -> new Stopped(Failure.Cause.SETUP, "there is no `srun` on this node"));
  }
}
