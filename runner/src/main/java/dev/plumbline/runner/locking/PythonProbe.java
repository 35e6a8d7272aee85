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

  static Optional<ClientRuntime> of(ProbeContext probe) {
    Place place = probe.intent().profile().at("python");
    AbsolutePath named = probe.profile().python();
    if (!probe.findings().isValid(place)) {
      return Optional.empty();
    }
    if (named != null && probe.isOnCluster()) {
      return probe.inspect(place, () -> withDataDesigner(probe, Path.of(named.text())).at(named));
    }
    Optional<Path> kept =
        probe.lockToReuse().map(lock -> Path.of(lock.clientRuntime().pythonExecutable().text()));
    Optional<ClientRuntime> found =
        Stream.concat(kept.stream(), probe.host().which("python3").stream())
            .flatMap(python -> ifUsable(probe, python).stream())
            .findFirst();
    try {
      return found.isPresent() ? found : own(probe);
    } catch (RunnerException exception) {
      probe.findings().add(exception.toDiagnostic(""));
      return Optional.empty();
    }
  }

  private static Optional<ClientRuntime> own(ProbeContext probe) throws RunnerException {
    OwnEnvironment environment =
        OwnEnvironment.in(probe.profile().workspace(), probe.host(), probe.cache());
    if (!environment.exists() && probe.willWriteLock()) {
      environment.create(probe.progress());
    }
    return environment.exists()
        ? Optional.of(withDataDesigner(probe, environment.python()))
        : Optional.empty();
  }

  private static Optional<ClientRuntime> ifUsable(ProbeContext probe, Path python) {
    try {
      return Optional.of(withDataDesigner(probe, python));
    } catch (RunnerException _) {
      return Optional.empty();
    }
  }

  private static ClientRuntime withDataDesigner(ProbeContext probe, Path python)
      throws RunnerException {
    ClientRuntime runtime = Interpreter.describe(probe.host(), python, probe.cache());
    if (!Interpreter.hasDataDesigner(runtime)) {
      throw RunnerException.of(Code.CLIENT_PYTHON, "`{}` has no Data Designer", python)
          .help("install `data-designer` into it, or remove `python` to have an environment made");
    }
    return runtime;
  }
}
