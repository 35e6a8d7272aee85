package dev.plumbline.runner.scheduler.slurm;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.launch.JobCpus;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.runner.locking.cluster.ClusterReader;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.scheduler.SchedulerFactory;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Slurm;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Slurm, from a login node or from inside one of its jobs. */
public record SlurmFactory(Host host, ResolvedPlan plan) implements SchedulerFactory, Allocation {
  private static final List<String> STEP_DEFAULTS =
      List.of("SLURM_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SRUN_CPUS_PER_TASK");

  @Override
  public void requireAvailable() throws RunnerException {
    onLoginNode();
  }

  @Override
  public Scheduler open(JobNames names, AbsolutePath folder, Records records)
      throws RunnerException {
    return new SlurmScheduler(onLoginNode(), plan, names, folder);
  }

  /** The limits are read now, and not taken from the plan, since more CPUs change no row. */
  @Override
  public int cpus() {
    int least = plan.client().authored().cpus();
    return JobCpus.wanted(plan) == least
        ? least
        : RunnerException.catching("", () -> JobCpus.on(ClusterReader.read(onLoginNode()), plan))
            .value()
            .orElse(least);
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
  public String job() {
    return host.setting("SLURM_JOB_ID").orElse("0");
  }

  @Override
  public List<String> addresses(List<String> nodes) throws RunnerException {
    Map<String, String> known =
        nodes.size() == 1
            ? Map.of()
            : SlurmText.addresses(
                inJob().ask("scontrol", "--oneliner", "show", "node", String.join(",", nodes)));
    return nodes.stream().map(node -> known.getOrDefault(node, node)).toList();
  }

  /**
   * During a partition's {@code GraceTime}, Slurm signals the steps, and the job still counts as
   * running.
   */
  @Override
  public boolean isPreempted() {
    return RunnerException.catching(
            "", () -> inJob().ask("scontrol", "--oneliner", "show", "job", job()))
        .value()
        .filter(SlurmText::isPreempted)
        .isPresent();
  }

  @Override
  public Optional<Instant> endTime() {
    return host.setting("SLURM_JOB_END_TIME")
        .filter(time -> time.matches("[0-9]{1,12}"))
        .map(time -> Instant.ofEpochSecond(Long.parseLong(time)));
  }

  /**
   * The first word is {@code srun}. A step that inherits no number of CPUs gets all that the job
   * has on its node.
   */
  @Override
  public List<String> command(List<String> words) throws RunnerException {
    return Stream.of(
            Stream.of("/usr/bin/env"),
            STEP_DEFAULTS.stream().map(name -> "--unset=" + name),
            Stream.of(inJob().bin().resolve(words.getFirst()).toString()),
            words.stream().skip(1))
        .flatMap(each -> each)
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
