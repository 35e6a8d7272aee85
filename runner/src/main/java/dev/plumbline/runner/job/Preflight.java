package dev.plumbline.runner.job;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.DependencyLock;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Json;
import dev.plumbline.runner.files.Memo;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.files.Parallel;
import dev.plumbline.runner.inputs.LocalModel;
import dev.plumbline.runner.inputs.Seed;
import dev.plumbline.runner.inputs.SeedFile;
import dev.plumbline.runner.python.Interpreter;
import dev.plumbline.runner.run.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
      same(
          wheel.artifact().path(),
          wheel.artifact().sha256(),
          file -> memo.digest(file, Code.INPUT_MISSING));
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
    for (ResolvedDeployment deployment : plan.deployments()) {
      if (deployment.modelOnDisk().isPresent()) {
        same(
            deployment.modelOnDisk().get(),
            pin(deployment.pinKey()),
            path -> LocalModel.at(path).contents(memo).pin());
      }
      if (deployment.image() != null) {
        same(
            deployment.image().locked().path(),
            deployment.image().locked().sha256(),
            file -> memo.digest(file, Code.INPUT_MISSING));
      }
    }
    List<SeedFile> tables = new ArrayList<>();
    if (request.seed().isPresent()) {
      same(
          request.seed().get(),
          pin(request.seed().get().text()),
          path -> {
            Seed seed = Seed.of(path, request.builder(), memo);
            tables.addAll(seed.tables());
            return seed.pin();
          });
    }
    python(plan.client().runtime(), memo);
    return tables;
  }

  /** A package that has been added since does no harm. */
  private void python(ClientRuntime locked, Memo memo) throws Stopped {
    try {
      ClientRuntime found =
          Interpreter.describe(host, Path.of(locked.pythonExecutable().text()), memo);
      Optional<Distribution> changed =
          locked.distributions().stream()
              .filter(each -> !found.distributions().contains(each))
              .findFirst();
      if (changed.isPresent()) {
        throw new Stopped(
            Failure.Cause.PIN_CHANGED,
            "`{}` no longer has {} {}",
            locked.pythonExecutable(),
            changed.get().name(),
            changed.get().version());
      }
    } catch (Obstacle obstacle) {
      throw new Stopped(Failure.Cause.SETUP, "{}", obstacle.reason());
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

  private Sha256 pin(String key) {
    return ((Pin.Content) requireNonNull(requireNonNull(run.plan().pins()).get(key))).sha256();
  }

  private static void same(AbsolutePath path, Sha256 pinned, Parallel.Step<Path, Sha256> look)
      throws Stopped {
    try {
      if (!look.apply(Path.of(path.text())).equals(pinned)) {
        throw new Stopped(Failure.Cause.PIN_CHANGED, "`{}` has changed since it was locked", path);
      }
    } catch (Obstacle obstacle) {
      // This node alone may have lost its mount.
      throw new Stopped(Failure.Cause.SETUP, "{}", obstacle.reason());
    }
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
