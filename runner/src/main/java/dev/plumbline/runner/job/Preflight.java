package dev.plumbline.runner.job;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.plan.DependencyLock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Json;
import dev.plumbline.runner.files.Memo;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.inputs.PinnedFiles;
import dev.plumbline.runner.inputs.SeedFile;
import dev.plumbline.runner.run.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whether all that a job reads is still what its plan pinned. */
record Preflight(Host host, Run run) {
  private static final int FILES_BESIDES_REQUESTS = 256;

  Node builder() throws Stopped, Obstacle {
    return unchanged(run::builder);
  }

  List<AbsolutePath> wheels() throws Stopped, Obstacle {
    DependencyLock lock =
        Json.bind(
                DependencyLock.SHAPE,
                unchanged(() -> run.cited(run.plan().client().dependencyLock())))
            .orElseThrow();
    Memo memo = new Memo(host);
    for (DependencyLock.Overlay wheel : lock.overlayPackages()) {
      try {
        PinnedFiles.same(
            wheel.artifact().path().text(),
            wheel.artifact().sha256(),
            file -> memo.digest(file, Code.INPUT_MISSING));
      } catch (Obstacle obstacle) {
        throw stopped(obstacle);
      }
    }
    return lock.overlayPackages().stream().map(wheel -> wheel.artifact().path()).toList();
  }

  /** Gives the files of the seed, if it is a table on disk. */
  List<SeedFile> check(WorkerRequest request) throws Stopped {
    ResolvedPlan plan = run.plan();
    Memo memo = new Memo(host);
    for (VariableName secret : WorkerRequest.secrets(plan)) {
      if (host.setting(secret.text()).isEmpty()) {
        throw new Stopped(Failure.Cause.SETUP, "the variable `{}` is not set in the job", secret);
      }
    }
    openFiles(
        plan.deployments().stream()
            .mapToLong(each -> request.concurrency(each.authored().modelAlias()))
            .sum());
    try {
      List<SeedFile> tables = PinnedFiles.check(request, memo);
      PinnedFiles.python(host, plan.client().runtime(), memo);
      return tables;
    } catch (Obstacle obstacle) {
      throw stopped(obstacle);
    }
  }

  /**
   * The JVM has raised its limit as far as it may. The endpoint has two sockets for each request.
   */
  private static void openFiles(long requests) throws Stopped {
    long needed = 2 * requests + FILES_BESIDES_REQUESTS;
    try {
      Matcher limit =
          Pattern.compile("Max open files +([0-9]+)")
              .matcher(Files.readString(Path.of("/proc/self/limits")));
      if (limit.find() && Long.parseLong(limit.group(1)) < needed) {
        throw new Stopped(
            Failure.Cause.SETUP,
            "{} requests at once need {} open files, and the node's hard limit (`ulimit -Hn`) is {}",
            requests,
            needed,
            limit.group(1));
      }
    } catch (IOException _) {
      // With no way to know, the job tries.
    }
  }

  /** What cannot be read has not changed: this node alone may have lost its mount. */
  private static Stopped stopped(Obstacle obstacle) {
    return new Stopped(
        obstacle.code() == Code.INPUT_CHANGED ? Failure.Cause.PIN_CHANGED : Failure.Cause.SETUP,
        "{}",
        obstacle.reason());
  }

  private static <T> T unchanged(Obstacle.Work<T> read) throws Stopped, Obstacle {
    try {
      return read.run();
    } catch (Obstacle obstacle) {
      if (obstacle.code() == Code.INPUT_DIGEST) {
        throw new Stopped(Failure.Cause.PIN_CHANGED, "{}", obstacle.reason());
      }
      throw obstacle;
    }
  }
}
