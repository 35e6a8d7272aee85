package dev.plumbline.runner.locking;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.runner.locking.python.Interpreter;
import dev.plumbline.runner.locking.python.OwnEnvironment;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Place;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses the client's Python: the profile's, else one on PATH, else the workspace's own. */
final class PythonProbe {
  private PythonProbe() {}

  static Optional<ClientRuntime> of(ProbeContext context) {
    Place place = context.intent().profile().at("python");
    AbsolutePath named = context.profile().python();
    if (!context.findings().isValid(place)) {
      return Optional.empty();
    }
    if (named != null && context.isOnCluster()) {
      return context.inspect(
          place, () -> withDataDesigner(context, Path.of(named.text())).at(named));
    }
    Optional<Path> kept =
        context.lockToReuse().map(lock -> Path.of(lock.clientRuntime().pythonExecutable().text()));
    try {
      if (kept.isPresent() && context.willWriteLock()) {
        OwnEnvironment.repair(
            new AbsolutePath(kept.get().toString()),
            context.profile().workspace(),
            context.host(),
            context.progress());
      }
      Optional<ClientRuntime> found =
          Stream.concat(kept.stream(), context.host().which("python3").stream())
              .flatMap(python -> ifUsable(context, python).stream())
              .findFirst();
      return found.isPresent() ? found : own(context);
    } catch (RunnerException exception) {
      context.findings().add(exception.toDiagnostic(""));
      return Optional.empty();
    }
  }

  private static Optional<ClientRuntime> own(ProbeContext context) throws RunnerException {
    OwnEnvironment environment =
        OwnEnvironment.in(context.profile().workspace(), context.host(), context.cache());
    if (context.willWriteLock() && (!environment.exists() || environment.isDamaged())) {
      environment.create(context.progress());
    }
    return environment.exists()
        ? Optional.of(withDataDesigner(context, environment.python()))
        : Optional.empty();
  }

  private static Optional<ClientRuntime> ifUsable(ProbeContext context, Path python) {
    try {
      return Optional.of(withDataDesigner(context, python));
    } catch (RunnerException _) {
      return Optional.empty();
    }
  }

  private static ClientRuntime withDataDesigner(ProbeContext context, Path python)
      throws RunnerException {
    ClientRuntime runtime = Interpreter.describe(context.host(), python, context.cache());
    if (!Interpreter.hasDataDesigner(runtime)) {
      throw RunnerException.of(Code.CLIENT_PYTHON, "`{}` has no Data Designer", python)
          .help("install `data-designer` into it, or remove `python` to have an environment made");
    }
    return runtime;
  }
}
