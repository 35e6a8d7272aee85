package dev.plumbline.runner.runs;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.launch.JobSecrets;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.locking.Bundle;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.locking.hub.Staging;
import dev.plumbline.runner.locking.python.OwnEnvironment;
import dev.plumbline.runner.saved.ReusedFiles;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * Makes sure that a run's jobs will find all that they read. A job would notice a lack only after
 * its wait in the queue.
 *
 * @param downloads false at a site that puts files from the Hub on its nodes by itself
 */
public record Supplies(Host host, boolean downloads, Consumer<String> progress) {
  public void provide(ResolvedPlan plan, Node builder, boolean hasRunBefore)
      throws RunnerException {
    ResultCache cache = new ResultCache(host);
    restoreBundle(plan, hasRunBefore, cache);
    OwnEnvironment.repair(
        plan.client().runtime().pythonExecutable(), plan.workspace(), host, progress);
    PinnedFiles.check(PlannedWork.of(plan, builder), cache);
    PinnedFiles.python(host, plan.client().runtime(), cache);
    download(plan, builder, hasRunBefore);
    if (plan.reuse() != null) {
      progress.accept("copying the rows of " + plan.reuse().runId());
      ReusedFiles.copy(plan, plan.reuse(), cache);
    }
  }

  /**
   * Only the build that made a bundle can make it again. Without it, jobs depend on its unpacked
   * copy.
   */
  private void restoreBundle(ResolvedPlan plan, boolean hasRunBefore, ResultCache cache)
      throws RunnerException {
    ArtifactReference bundle = plan.runtimeBundle();
    Path archive = Path.of(bundle.path().text());
    if (Reads.exists(archive) && cache.digest(archive, Code.RUN_UNREADY).equals(bundle.sha256())) {
      return;
    }
    if (Bundle.digest(host, cache).equals(bundle.sha256())) {
      var _ = Bundle.store(host, plan.workspace(), cache, progress);
    } else if (!Reads.isDirectory(Path.of(archive.toString().replaceFirst("\\.tar\\.gz$", "")))) {
      throw hasRunBefore || Reads.exists(archive)
          ? RunnerException.of(
                  Code.RUN_UNREADY,
                  "`{}` is lost or damaged, and another build of Plumbline made it",
                  archive)
              .help("repeat this command with that build, or submit the run file with `--new`")
          : PlanInputs.unready(bundle.path());
    }
  }

  /** Jobs inherit their secrets from the environment of the process that submits them. */
  public void requireSecrets(ResolvedPlan plan) throws RunnerException {
    List<VariableName> unset =
        JobSecrets.variables(plan).stream()
            .filter(name -> host.setting(name.text()).isEmpty())
            .toList();
    if (!unset.isEmpty()) {
      throw RunnerException.of(
              Code.SECRET_UNSET,
              "the run needs {}, which {} not set",
              Words.and(Words.quoted(unset)),
              unset.size() == 1 ? "is" : "are")
          .help("export it in this shell");
    }
  }

  public void download(ResolvedPlan plan, Node builder, boolean hasRunBefore)
      throws RunnerException {
    if (downloads) {
      new Staging(host, plan).complete(builder, hasRunBefore, progress);
    }
  }
}
