package dev.plumbline.platform;

import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a profile's jobs run. Other code calls these methods, and never tests which platform it
 * has.
 */
public sealed interface Platform permits SlurmPlatform, LocalPlatform {
  static Platform of(Profile profile) {
    return profile.scheduler().isLocal() ? new LocalPlatform() : new SlurmPlatform();
  }

  static Platform of(ResolvedPlan plan) {
    return of(plan.selectedProfile().profile());
  }

  /**
   * The parts of a batch script that depend on the platform.
   *
   * @param directives the {@code #SBATCH} options; one whose value is null is left out
   * @param arguments shell words that tell the job which job it is
   */
  record Script(Map<String, @Nullable Object> directives, String arguments) {}

  /** The platform's name in summaries. */
  String name();

  /** Whether a job may have several nodes, with GPUs of their own. */
  boolean hasNodes();

  /** Whether jobs wait in a queue, and continue when the command that submitted them is stopped. */
  boolean hasQueue();

  /**
   * Whether Slurm's commands can be asked for limits, and run small jobs such as an image's import.
   */
  boolean usesSlurm();

  /** Whether a job is charged for the GPUs that it leaves idle. */
  boolean chargesForIdleGpus();

  /** Whether a {@link #step} starts an Enroot container by itself, as Pyxis does. */
  boolean startsEnroot();

  /** The first character that the workspace's path may not have here. */
  Optional<String> unsafeCharacter(AbsolutePath workspace);

  /** The job options that have an effect on this platform. */
  JobOptions optionsInUse(ResolvedPlan plan);

  /** {@code cpus} is for each node. The job works and logs in {@code folder}. */
  Script jobScript(ResolvedPlan plan, int cpus, AbsolutePath folder);

  Script watcherScript(ResolvedPlan plan, AbsolutePath folder);

  /**
   * The command-line prefix that starts a command on one node of the job. The command gets only
   * these variables, or all if none is named.
   */
  List<String> step(
      ResolvedPlan plan, String name, String node, boolean withGpus, List<String> variables);

  /** How long to wait before reading a run's records again, given the total time waited so far. */
  long pollMillis(long waitedMillis);

  /** How long to wait before asking the scheduler about a run's jobs again. */
  long queueMillis(long waitedMillis);
}
