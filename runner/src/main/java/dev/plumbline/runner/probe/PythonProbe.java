package dev.plumbline.runner.probe;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.python.Interpreter;
import dev.plumbline.runner.python.OwnEnvironment;
import dev.plumbline.shape.Place;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses the client's Python: the profile's, else one on PATH, else the workspace's own. */
final class PythonProbe {
  private PythonProbe() {}

  static Optional<ClientRuntime> of(Visit visit) {
    Place place = visit.intent().profile().at("python");
    AbsolutePath named = visit.profile().python();
    if (!visit.findings().trusts(place)) {
      return Optional.empty();
    }
    if (named != null && visit.isOnSite()) {
      return visit.look(place, () -> withDataDesigner(visit, Path.of(named.text())).at(named));
    }
    Optional<Path> kept =
        visit.keptSite().map(lock -> Path.of(lock.clientRuntime().pythonExecutable().text()));
    Optional<ClientRuntime> found =
        Stream.concat(kept.stream(), visit.host().which("python3").stream())
            .flatMap(python -> ifUsable(visit, python).stream())
            .findFirst();
    try {
      return found.isPresent() ? found : own(visit);
    } catch (Obstacle obstacle) {
      visit.findings().add(obstacle.about(""));
      return Optional.empty();
    }
  }

  private static Optional<ClientRuntime> own(Visit visit) throws Obstacle {
    OwnEnvironment environment =
        OwnEnvironment.in(visit.profile().workspace(), visit.host(), visit.memo());
    if (!environment.exists() && visit.makes()) {
      environment.create(visit.progress());
    }
    return environment.exists()
        ? Optional.of(withDataDesigner(visit, environment.python()))
        : Optional.empty();
  }

  private static Optional<ClientRuntime> ifUsable(Visit visit, Path python) {
    try {
      return Optional.of(withDataDesigner(visit, python));
    } catch (Obstacle _) {
      return Optional.empty();
    }
  }

  private static ClientRuntime withDataDesigner(Visit visit, Path python) throws Obstacle {
    ClientRuntime runtime = Interpreter.describe(visit.host(), python, visit.memo());
    if (!Interpreter.hasDataDesigner(runtime)) {
      throw Obstacle.of(Code.CLIENT_PYTHON, "`{}` has no Data Designer", python)
          .help("install `data-designer` into it, or remove `python` to have an environment made");
    }
    return runtime;
  }
}
