package dev.plumbline.runner.scheduler.slurm;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.scheduler.SchedulerFactory;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Slurm;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Slurm, from a login node or from inside one of its jobs. */
public record SlurmFactory(Host host, ResolvedPlan plan) implements SchedulerFactory, Allocation {
  @Override
  public void requireAvailable() throws RunnerException {
    onLoginNode();
  }

  @Override
  public Scheduler open(JobNames names, Records records) throws RunnerException {
    return new SlurmScheduler(onLoginNode(), plan, names);
  }

  @Override
  public Allocation allocation() {
    return this;
  }

  @Override
  public String ownNode() {
    return host.setting("SLURMD_NODENAME")
        .or(() -> host.names().stream().findFirst())
        .orElse("localhost");
  }

  @Override
  public List<String> nodes() throws RunnerException {
    String others =
        plan.nodeCount() == 1
            ? ""
            : inJob()
                .ask(
                    "scontrol", "show", "hostnames", host.setting("SLURM_JOB_NODELIST").orElse(""));
    return Stream.concat(Stream.of(ownNode()), others.lines()).distinct().toList();
  }

  @Override
  public Optional<Instant> endTime() {
    return host.setting("SLURM_JOB_END_TIME")
        .filter(time -> time.matches("[0-9]{1,12}"))
        .map(time -> Instant.ofEpochSecond(Long.parseLong(time)));
  }

  /** The first word is {@code srun}. */
  @Override
  public List<String> command(List<String> words) throws RunnerException {
    return Stream.concat(
            Stream.of(inJob().bin().resolve(words.getFirst()).toString()), words.stream().skip(1))
        .toList();
  }

  private Slurm onLoginNode() throws RunnerException {
    return find()
        .orElseThrow(() ->
            RunnerException.of(Code.UNAVAILABLE, "Slurm is not on this machine")
                .help("use one of the cluster's login nodes"));
  }

  private Slurm inJob() throws RunnerException {
    return find()
        .orElseThrow(() ->
            RunnerException.of(Code.PROGRAM_MISSING, "there is no `srun` on this node")
                .help("ask the cluster's administrators"));
  }

  /** A node need not have Slurm where the login node has it. */
  private Optional<Slurm> find() {
    return Slurm.find(host, plan.schedulerBinPath()).or(() -> Slurm.find(host, null));
  }
}
