package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.GpusPerNode;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.Lock;
import dev.plumbline.resolve.JobRequest;
import dev.plumbline.runner.locking.cluster.ClusterReader;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Slurm;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The facts read from the scheduler.
 *
 * @param gpusPerNode set only if the profile leaves this number to the lock
 */
record ClusterProbe(
    @Nullable AbsolutePath binPath, @Nullable Cluster cluster, @Nullable Integer gpusPerNode) {
  static ClusterProbe of(ProbeContext context) {
    Place place = context.intent().profile().at("scheduler", "bin_path");
    if (!context.findings().isValid(place)
        || !context.findings().isValid(context.intent().profile().at("scheduler", "type"))) {
      return new ClusterProbe(null, null, null);
    }
    if (!context.intent().platform().usesSlurm()) {
      return new ClusterProbe(null, null, gpus(context, () -> localGpus(context.host())));
    }
    AbsolutePath named = context.profile().scheduler().binPath();
    Optional<Slurm> slurm = Slurm.find(context.host(), named);
    Optional<Lock> kept =
        (slurm.isEmpty() ? context.previousInWorkspace() : context.lockToReuse())
            .filter(lock ->
                lock.cluster() != null && (named == null || named.equals(lock.schedulerBinPath())));
    if (kept.isPresent()) {
      return with(context, kept.get().schedulerBinPath(), requireNonNull(kept.get().cluster()));
    }
    if (slurm.isEmpty()) {
      withoutSlurm(context, named, place);
      return new ClusterProbe(named, null, null);
    }
    if (context.purpose() == Purpose.CHECK && !context.isOnCluster()) {
      context
          .findings()
          .report(
              Code.WORKSPACE_UNSEEN,
              context.workspacePlace(),
              "Slurm is here, and `{}` is not",
              context.profile().workspaceRoot().parent().orElseThrow())
          .help("check the path: on the cluster itself, that folder must exist");
    }
    context.progress().accept("asking Slurm for its limits");
    try {
      return with(
          context, new AbsolutePath(slurm.get().bin().toString()), ClusterReader.read(slurm.get()));
    } catch (RunnerException exception) {
      context.findings().add(exception.toDiagnostic(""));
      return new ClusterProbe(named, null, null);
    }
  }

  /**
   * A limit taken from the last lock may be out of date, and must not be reported as the cluster's
   * current limit.
   */
  Diagnostic dated(Diagnostic found, Optional<Lock> previous) {
    boolean isKept =
        cluster != null && previous.filter(lock -> cluster.equals(lock.cluster())).isPresent();
    return isKept && found.code().toString().startsWith("cluster-")
        ? new Diagnostic(
            found.code(),
            found.message(),
            found.location(),
            found.help() + " (if the cluster has changed, run `plumb lock`)",
            found.related())
        : found;
  }

  private static void withoutSlurm(
      ProbeContext context, @Nullable AbsolutePath named, Place place) {
    if (named != null && context.isOnCluster()) {
      context
          .findings()
          .report(Code.PROGRAM_MISSING, place, "there is no `srun` in `{}`", named)
          .help("correct `bin_path`, or remove it to use PATH");
    } else if (context.purpose() == Purpose.CHECK) {
      context.skip("cluster limits", "Slurm is not on PATH");
    } else {
      context
          .findings()
          .report(
              Code.CLUSTER_UNSEEN,
              place,
              "Slurm is not on PATH, so the plan is not held to the cluster's limits")
          .help("run `plumb lock` on a login node, or set `scheduler.bin_path`");
    }
  }

  private static ClusterProbe with(
      ProbeContext context, @Nullable AbsolutePath binPath, Cluster cluster) {
    JobRequest job = new JobRequest(context.intent(), cluster);
    boolean isKnown =
        cluster.partitions().keySet().containsAll(job.partitions())
            && job.eligible().findAny().isPresent();
    // If no node is suitable, the later checks explain why, but they need a number to work with.
    return new ClusterProbe(
        binPath,
        cluster,
        gpus(
            context,
            () ->
                isKnown || context.profile().gpuRequestMode() != Profile.GpuRequestMode.GRES
                    ? gpusOf(job, context.profile())
                    : 1));
  }

  private static @Nullable Integer gpus(ProbeContext context, RunnerException.Work<Integer> count) {
    boolean isWanted =
        context.profile().gpusPerNode() == GpusPerNode.Word.AUTO
            && !context.intent().deployments().isEmpty();
    return isWanted
        ? context.inspect(context.intent().gpusPerNode().place(), count).orElse(null)
        : null;
  }

  private static int gpusOf(JobRequest job, Profile profile) throws RunnerException {
    String type = Objects.toString(profile.gpuType(), null);
    List<Long> counts =
        job.eligible().map(kind -> kind.amountOf(Gres.GPU, type)).distinct().sorted().toList();
    if (counts.isEmpty()) {
      throw RunnerException.of(Code.LOCK_GPUS, "Slurm knows of no GPU on these nodes")
          .help("write the number that they have");
    }
    if (counts.size() > 1) {
      throw RunnerException.of(
              Code.LOCK_GPUS, "the nodes differ: they have {} GPUs", Words.or(counts))
          .help("write the number that the run is to use");
    }
    return Math.clamp(counts.getFirst(), 1, Integer.MAX_VALUE);
  }

  private static int localGpus(Host host) throws RunnerException {
    Optional<Path> tool = host.which("nvidia-smi");
    long gpus =
        tool.isEmpty()
            ? 0
            : Program.of(host, Duration.ofSeconds(30), tool.get(), "--list-gpus")
                .run()
                .out()
                .lines()
                .filter(line -> line.startsWith("GPU "))
                .count();
    if (gpus == 0) {
      throw RunnerException.of(Code.LOCK_GPUS, "`nvidia-smi` finds no GPU on this machine")
          .help("write `none` to serve on CPUs");
    }
    return (int) gpus;
  }
}
