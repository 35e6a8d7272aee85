package dev.plumbline.launch;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.ImageBuild;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Submission;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run's two scripts. What differs from one submission to the next is on the command line. */
public record BatchScripts(StoredPlan stored) {
  private static final String WATCHER_TIME = "01:00:00";

  /** Unpacks the bundle once for the whole workspace. Of two who race, one rename wins. */
  private static final String UNPACK =
      """
      set -eu
      bundle={}
      home=${bundle%.tar.gz}
      if [ ! -d "$home" ]; then
        [ "$(sha256sum <"$bundle")" = "{}  -" ] || { echo "plumb: $bundle is lost or damaged" >&2; exit 1; }
        part=$(mktemp -d "$home.XXXXXX")
        tar -xzmf "$bundle" -C "$part"
        chmod -R go+rX "$part"
        mv -T "$part" "$home" 2>/dev/null || rm -rf "$part"
      fi
      """;

  /** Makes one attempt at one shard. Its argument is the number of the submission. */
  public String job() {
    ResolvedPlan plan = stored.plan();
    if (plan.isLocal()) {
      return script(Map.of(), "job \"$@\"");
    }
    Profile profile = plan.selectedProfile().profile();
    JobOptions options = plan.submission().options();
    List<String> gres = new ArrayList<>(gpuGres(plan).stream().toList());
    boolean asksForGpus = !gres.isEmpty();
    gres.addAll(requireNonNullElse(options.extraGres(), List.of()));

    Map<String, @Nullable Object> directives = common("slurm-%A_%a");
    directives.put("partition", options.partition());
    directives.put("qos", options.qos());
    directives.put("constraint", options.constraint());
    directives.put("reservation", options.reservation());
    directives.put("nodes", plan.nodeCount());
    directives.put("cpus-per-task", plan.client().authored().cpus());
    directives.put("gres", gres.isEmpty() ? null : String.join(",", gres));
    directives.put("mem", options.memory());
    directives.put(
        "mem-per-gpu",
        options.memory() == null && asksForGpus ? profile.scheduler().memPerGpu() : null);
    directives.put("time", plan.submission().timeLimit());
    return script(directives, "job \"$1\" \"$SLURM_ARRAY_JOB_ID\" \"$SLURM_ARRAY_TASK_ID\"");
  }

  /** Looks after the run while nobody else does: it retries, submits the next wave, and merges. */
  public String watcher() {
    ResolvedPlan plan = stored.plan();
    if (plan.isLocal()) {
      return script(Map.of(), "watch");
    }
    JobOptions options = plan.submission().options();
    ImageBuild small = plan.selectedProfile().profile().imageBuild();
    Object partition =
        plan.queue() != null
            ? plan.queue().cpuPartition()
            : small != null ? small.partition() : options.partition();
    boolean isBesideJobs =
        options.partition() == null
            || options.partition().names().contains(String.valueOf(partition));
    TimeLimit limit = plan.submission().timeLimit();

    Map<String, @Nullable Object> directives = common("watcher-%j");
    directives.put("partition", partition);
    directives.put("qos", isBesideJobs ? options.qos() : null);
    directives.put("nodes", 1);
    directives.put("cpus-per-task", Math.min(2, plan.client().authored().cpus()));
    directives.put("mem", small == null ? null : small.memory());
    directives.put(
        "time",
        small != null
            ? small.timeLimit()
            : limit.seconds() < TimeLimit.of(WATCHER_TIME).seconds() ? limit : WATCHER_TIME);
    return script(directives, "watch \"$SLURM_JOB_ID\"");
  }

  /** What a job, and each of its servers' steps, asks for on a node. */
  static Optional<String> gpuGres(ResolvedPlan plan) {
    Profile profile = plan.selectedProfile().profile();
    return plan.resolvedGpusPerNode() == 0
            || profile.gpuRequestMode() != Profile.GpuRequestMode.GRES
        ? Optional.empty()
        : Optional.of(
            "gpu:"
                + (profile.gpuType() == null ? "" : profile.gpuType() + ":")
                + plan.resolvedGpusPerNode());
  }

  private Map<String, @Nullable Object> common(String log) {
    Submission submission = stored.plan().submission();
    Map<String, @Nullable Object> directives = new LinkedHashMap<>();
    directives.put("account", submission.options().account());
    directives.put("comment", submission.comment());
    directives.put("chdir", stored.folder().root());
    directives.put(
        "output",
        stored.folder().root().text().replace("%", "%%")
            + "/"
            + RunFolder.LOGS
            + "/"
            + log
            + ".log");
    directives.put("open-mode", "append");
    directives.put("export", "ALL");
    directives.put("ntasks-per-node", 1);
    return directives;
  }

  private String script(Map<String, @Nullable Object> directives, String call) {
    StringBuilder text = new StringBuilder("#!/bin/sh\n");
    directives.forEach(
        (option, value) -> text.append(value == null ? "" : Shell.directive(option, value) + "\n"));
    // A requeued job would start again under the same id, beside a retry.
    text.append(directives.isEmpty() ? "" : "#SBATCH --no-requeue\n");
    ArtifactReference bundle = stored.plan().runtimeBundle();
    String[] parts = UNPACK.split("\\{}", -1);
    return text.append(parts[0])
        .append(Shell.word(bundle.path()))
        .append(parts[1])
        .append(bundle.sha256())
        .append(parts[2])
        .append("exec \"$home/plumb\" --inside ")
        .append(Shell.word(stored.folder().root()))
        .append(' ')
        .append(stored.digest())
        .append(' ')
        .append(call)
        .append('\n')
        .toString();
  }
}
