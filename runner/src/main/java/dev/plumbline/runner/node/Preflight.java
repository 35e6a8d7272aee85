package dev.plumbline.runner.node;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.pace.Bounds;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.project.inputs.SeedFile;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Processes;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.util.List;
import java.util.stream.Stream;

/** Checks that everything a job reads still matches the plan's pins. */
record Preflight(Host host, Run run) {
  private static final int FILES_BESIDES_REQUESTS = 256;

  /** Also checks the copies of the code that gave it. */
  Node builder() throws AttemptStoppedException, RunnerException {
    return unchanged(() -> {
      run.requireCode();
      return run.builder();
    });
  }

  List<AbsolutePath> wheels() throws AttemptStoppedException, RunnerException {
    return intact(unchanged(run::wheels));
  }

  /** Checks the copies of the earlier run's files that have these records. */
  void reused(RecordRange records) throws AttemptStoppedException {
    var _ =
        intact(
            Stream.ofNullable(run.plan().reuse())
                .flatMap(reuse -> reuse.partsIn(records).stream())
                .flatMap(part -> part.saved().copiedTo(run.plan().folder()).files().stream())
                .toList());
  }

  private List<AbsolutePath> intact(List<ArtifactReference> files) throws AttemptStoppedException {
    try {
      return PinnedFiles.intact(files, new ResultCache(host));
    } catch (RunnerException exception) {
      throw stopped(exception);
    }
  }

  /** Returns the files of the seed, if it is a table on disk. */
  List<SeedFile> check(WorkerRequest request) throws AttemptStoppedException {
    ResolvedPlan plan = run.plan();
    ResultCache cache = new ResultCache(host);
    for (VariableName secret : WorkerRequest.secrets(plan)) {
      if (host.setting(secret.text()).isEmpty()) {
        throw new AttemptStoppedException(
            Failure.Cause.SETUP, "the variable `{}` is not set in the job", secret);
      }
    }

    try {
      List<SeedFile> tables = PinnedFiles.check(request, cache);
      PinnedFiles.python(host, plan.client().runtime(), cache);
      return tables;
    } catch (RunnerException exception) {
      throw stopped(exception);
    }
  }

  /**
   * Lowers the bounds of {@code auto} to what the node allows. The JVM has raised its limit as far
   * as it may, and the endpoint has two sockets for each request.
   */
  static List<Bounds> withinOpenFileLimit(List<Bounds> aliases) throws AttemptStoppedException {
    List<Bounds> deployed = aliases.stream().filter(each -> each.replicas() > 0).toList();
    long requests = deployed.stream().mapToLong(each -> each.isAuto() ? 1 : each.most()).sum();
    long needed = 2 * requests + FILES_BESIDES_REQUESTS;
    long limit = Processes.limit("Max open files").orElse((long) Integer.MAX_VALUE);
    if (limit < needed) {
      throw new AttemptStoppedException(
          Failure.Cause.SETUP,
          "{} requests at once need {} open files, and the node's hard limit (`ulimit -Hn`) is {}",
          requests,
          needed,
          limit);
    }
    // A third socket allows for idle connections, while the pace changes.
    long spare =
        (limit - needed) / 3 / Math.max(1, aliases.stream().filter(Bounds::isAuto).count());
    return aliases.stream().map(each -> each.isAuto() ? each.atMost(spare) : each).toList();
  }

  /** An unreadable input does not count as changed: only this node may have lost its mount. */
  private static AttemptStoppedException stopped(RunnerException exception) {
    return new AttemptStoppedException(
        exception.code() == Code.INPUT_CHANGED
            ? Failure.Cause.PIN_CHANGED
            : exception.isTemporary() ? Failure.Cause.KILLED : Failure.Cause.SETUP,
        "{}",
        exception.reason());
  }

  private static <T> T unchanged(RunnerException.Work<T> read)
      throws AttemptStoppedException, RunnerException {
    try {
      return read.run();
    } catch (RunnerException exception) {
      if (exception.code() == Code.INPUT_DIGEST) {
        throw new AttemptStoppedException(Failure.Cause.PIN_CHANGED, "{}", exception.reason());
      }
      throw exception;
    }
  }
}
