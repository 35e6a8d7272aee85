package dev.plumbline.platform;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Submission;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.text.Characters;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs on Slurm. To pass a new option to {@code sbatch}, add it to {@code JobOptions} and to
 * {@link #jobScript}.
 */
public record SlurmPlatform() implements Platform {
  private static final String JOB_LOG = "slurm-%A_%a";
  private static final String JOB_ARGUMENTS =
      "job \"$1\" \"$SLURM_ARRAY_JOB_ID\" \"$SLURM_ARRAY_TASK_ID\"";

  private static final Pattern BREAKS_LOG_PATH =
      Pattern.compile("[,:\\\\%" + Characters.SPACE + "]");

  @Override
  public String name() {
    return "Slurm";
  }

  @Override
  public boolean hasNodes() {
    return true;
  }

  @Override
  public boolean hasQueue() {
    return true;
  }

  @Override
  public boolean usesSlurm() {
    return true;
  }

  @Override
  public boolean chargesForIdleGpus() {
    return true;
  }

  @Override
  public boolean startsEnroot() {
    return true;
  }

  @Override
  public Optional<String> unsafeCharacter(AbsolutePath workspace) {
    return BREAKS_LOG_PATH.matcher(workspace.text()).results().findFirst().map(MatchResult::group);
  }

  @Override
  public JobOptions optionsInUse(ResolvedPlan plan) {
    return plan.submission().options();
  }

  @Override
  public Script jobScript(ResolvedPlan plan, int cpus, AbsolutePath folder) {
    if (plan.reuse() != null
        && plan.reuse().neededAliases().isEmpty()
        && !plan.reuse().idleDeployments().isEmpty()) {
      // It need not wait for a GPU node, and such a partition may refuse a job without GPUs.
      return new Script(smallJob(plan, plan.folder().root(), JOB_LOG), JOB_ARGUMENTS);
    }
    Profile profile = plan.selectedProfile().profile();
    JobOptions options = plan.submission().options();
    List<String> gres = new ArrayList<>(gpuGres(plan).stream().toList());
    boolean asksForGpus = !gres.isEmpty();
    gres.addAll(requireNonNullElse(options.extraGres(), List.of()));

    Map<String, @Nullable Object> directives = common(plan, folder, JOB_LOG);
    directives.put("partition", options.partition());
    directives.put("qos", options.qos());
    directives.put("constraint", options.constraint());
    directives.put("reservation", options.reservation());
    directives.put("nodes", plan.nodeCount());
    directives.put("cpus-per-task", cpus);
    if (plan.resolvedGpusPerNode() > 0 && !asksForGpus) {
      directives.put("exclusive", true); // Slurm does not know that the job uses the node's GPUs.
    }
    directives.put("gres", gres.isEmpty() ? null : String.join(",", gres));
    directives.put("mem", options.memory());
    directives.put(
        "mem-per-gpu",
        options.memory() == null && asksForGpus ? profile.scheduler().memPerGpu() : null);
    directives.put("time", plan.submission().timeLimit());
    addOwn(options, directives);
    return new Script(directives, JOB_ARGUMENTS);
  }

  @Override
  public Script watcherScript(ResolvedPlan plan, AbsolutePath folder) {
    return new Script(smallJob(plan, folder, "watcher-%j"), "watch \"$SLURM_JOB_ID\"");
  }

  private static Map<String, @Nullable Object> smallJob(
      ResolvedPlan plan, AbsolutePath folder, String log) {
    WatcherRequest watcher =
        WatcherRequest.of(
            plan.selectedProfile().profile(),
            plan.submission(),
            plan.client().authored(),
            plan.queue() == null ? null : plan.queue().cpuPartition());
    Map<String, @Nullable Object> directives = common(plan, folder, log);
    directives.put("partition", watcher.options().partition());
    directives.put("qos", watcher.options().qos());
    directives.put("constraint", watcher.options().constraint());
    directives.put("nodes", 1);
    directives.put("cpus-per-task", watcher.cpus());
    directives.put("gres", watcher.gpus() == 0 ? null : "gpu:" + watcher.gpus());
    directives.put("mem", watcher.options().memory());
    directives.put("time", watcher.timeLimit());
    addOwn(watcher.options(), directives);
    return directives;
  }

  /**
   * A step with all the job's CPUs on the node, and with all its GPUs or none. Slurm would hand out
   * subsets of the GPUs in the order in which steps happen to arrive, so the supervisor picks the
   * GPUs itself.
   */
  @Override
  public List<String> step(
      ResolvedPlan plan, String name, String node, boolean withGpus, List<String> variables) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "srun",
                "--job-name=" + name,
                "--nodes=1",
                "--ntasks=1",
                "--nodelist=" + node,
                "--overlap",
                "--export=" + (variables.isEmpty() ? "ALL" : String.join(",", variables)),
                "--cpu-bind=none",
                "--mpi=none"));
    gpuGres(plan).ifPresent(gres -> words.add("--gres=" + (withGpus ? gres : "none")));
    return words;
  }

  @Override
  public long pollMillis(long waitedMillis) {
    return Math.clamp(waitedMillis / 30, 1000, 30_000);
  }

  /**
   * The controller serves the whole cluster, so the longer a run takes, the less often it is asked.
   */
  @Override
  public long queueMillis(long waitedMillis) {
    return Math.clamp(waitedMillis / 10, 15_000, 60_000);
  }

  private static void addOwn(JobOptions options, Map<String, @Nullable Object> directives) {
    for (String option : requireNonNullElse(options.sbatchOptions(), List.<String>of())) {
      String[] parts = option.substring("--".length()).split("=", 2);
      directives.put(parts[0], parts.length == 1 ? true : parts[1]);
    }
  }

  /** What a job, and each of its servers' steps, asks for on a node. */
  private static Optional<String> gpuGres(ResolvedPlan plan) {
    Profile profile = plan.selectedProfile().profile();
    return plan.resolvedGpusPerNode() == 0
            || profile.gpuRequestMode() != Profile.GpuRequestMode.GRES
        ? Optional.empty()
        : Optional.of(
            "gpu:"
                + (profile.gpuType() == null ? "" : profile.gpuType() + ":")
                + plan.resolvedGpusPerNode());
  }

  private static Map<String, @Nullable Object> common(
      ResolvedPlan plan, AbsolutePath folder, String log) {
    Submission submission = plan.submission();
    Map<String, @Nullable Object> directives = new LinkedHashMap<>();
    directives.put("account", submission.options().account());
    directives.put("comment", submission.comment());
    directives.put("chdir", folder);
    directives.put(
        "output", folder.text().replace("%", "%%") + "/" + RunFolder.LOGS + "/" + log + ".log");
    directives.put("open-mode", "append");
    directives.put("export", "ALL");
    directives.put("ntasks-per-node", 1);
    return directives;
  }
}
