package dev.plumbline.runner.locking;

import dev.plumbline.config.Profile;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.system.Slurm;
import dev.plumbline.shape.Place;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Warns of what this login node shows about the jobs to come: variables that they ignore, and a
 * missing Pyxis.
 */
final class SubmissionProbe {
  /** The variables of {@code sbatch} that a key replaces, each with that key. */
  private static final Map<String, String> KEYS =
      Map.of(
          "SBATCH_ACCOUNT",
          "account",
          "SBATCH_PARTITION",
          "partition",
          "SBATCH_QOS",
          "qos",
          "SBATCH_CONSTRAINT",
          "constraint",
          "SBATCH_RESERVATION",
          "reservation",
          "SBATCH_MEM_PER_NODE",
          "memory",
          "SBATCH_MEM_PER_GPU",
          "mem_per_gpu");

  /** These only shape a job that Plumbline shapes by itself. */
  private static final Pattern SUPERSEDED =
      Pattern.compile(
          "SBATCH_(EXPORT|(NO_)?REQUEUE|OPEN_MODE|OUTPUT|ERROR|JOB_NAME|TIMELIMIT|GET_USER_ENV)");

  private SubmissionProbe() {}

  static void check(ProbeContext context) {
    Intent intent = context.intent();
    if (!intent.platform().usesSlurm() || context.findings().hasErrors()) {
      return;
    }
    new TreeSet<>(context.host().environment().keySet())
        .stream()
            .filter(name ->
                name.startsWith("SBATCH_")
                    && !SUPERSEDED.matcher(name).matches()
                    && context.host().setting(name).isPresent())
            .forEach(name -> variable(context, name));
    // Asking `srun` takes time, so a plan with a current lock does not.
    if (!intent.deployments().isEmpty()
        && context.profile().runtime() == Profile.ContainerRuntime.ENROOT
        && context.lockToReuse().isEmpty()) {
      Slurm.find(context.host(), context.profile().scheduler().binPath())
          .ifPresent(slurm -> pyxis(context, slurm));
    }
  }

  private static void variable(ProbeContext context, String name) {
    Intent intent = context.intent();
    String key = KEYS.getOrDefault(name, "sbatch_options");
    String option =
        "--" + name.substring("SBATCH_".length()).toLowerCase(Locale.ROOT).replace('_', '-');
    Place place = intent.placeOfOption(key);
    boolean isInPlan =
        KEYS.containsKey(name)
            ? place.isSet() && context.host().setting(name).equals(Optional.of(place.spelling()))
            : place.items().stream().anyMatch(item -> item.spelling().startsWith(option));
    if (!isInPlan) {
      context
          .findings()
          .report(
              Code.CLUSTER_VARIABLE,
              KEYS.containsKey(name) && place.isSet() ? place : intent.profile().at("scheduler"),
              "`{}` is set in this shell, and jobs ignore it: only the plan decides what they ask for",
              name)
          .help(
              KEYS.containsKey(name)
                  ? "if your jobs need it, write its value as `scheduler.{}`"
                  : "if your jobs need it, add its option to `scheduler.{}`",
              key);
    }
  }

  private static void pyxis(ProbeContext context, Slurm slurm) {
    Place place = context.intent().profile().at("container_runtime");
    if (!context.inspect(place, slurm::hasPyxis).orElse(true)) {
      context
          .findings()
          .report(
              Code.CLUSTER_PYXIS,
              place,
              "Enroot needs Pyxis, and `srun` here has no `--container-image`")
          .help(
              "set `container_runtime: apptainer`, or ask the administrators for Pyxis; `plumb doctor` shows whether the compute nodes have it");
    }
  }
}
