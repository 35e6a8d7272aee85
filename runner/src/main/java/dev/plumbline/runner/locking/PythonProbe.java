package dev.plumbline.runner.locking;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.python.Requirement;
import dev.plumbline.runner.locking.python.Interpreter;
import dev.plumbline.runner.locking.python.OwnEnvironment;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the client's Python: the profile's, else one on PATH that is new enough, else the
 * workspace's own.
 */
final class PythonProbe {
  private static final List<String> TESTED = List.of("0.9.7", "1.0.0rc1");
  private static final Requirement NEW_ENOUGH =
      new Requirement("data-designer>=" + TESTED.getFirst());

  private PythonProbe() {}

  static Optional<ClientRuntime> of(ProbeContext context) {
    Optional<ClientRuntime> chosen = choose(context);
    chosen
        .filter(runtime -> !TESTED.contains(release(runtime)))
        .ifPresent(runtime ->
            context
                .findings()
                .add(
                    Diagnostic.about(
                        "",
                        Code.CLIENT_UNTESTED,
                        Words.fill(
                            "`{}` has Data Designer {}, and only {} are tested",
                            runtime.pythonExecutable(),
                            release(runtime),
                            Words.and(TESTED)),
                        Words.fill(
                            "install `data-designer=={}` into it, or give the profile a `python` that has it",
                            TESTED.getFirst()))));
    return chosen;
  }

  private static String release(ClientRuntime runtime) {
    return runtime.distributions().stream()
        .filter(each -> each.name().equals("data-designer"))
        .findFirst()
        .orElseThrow()
        .version();
  }

  private static Optional<ClientRuntime> choose(ProbeContext context) {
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
      // The run id depends on the lock's Python, so that is kept whatever its release.
      Optional<ClientRuntime> found =
          kept.flatMap(python -> ifUsable(context, python))
              .or(() ->
                  context
                      .host()
                      .which("python3")
                      .flatMap(python -> ifUsable(context, python))
                      .filter(runtime -> NEW_ENOUGH.allows(release(runtime))));
      return found.isPresent() ? found : own(context);
    } catch (RunnerException exception) {
      context.findings().add(exception.toDiagnostic(""));
      return Optional.empty();
    }
  }

  private static Optional<ClientRuntime> own(ProbeContext context) throws RunnerException {
    OwnEnvironment environment =
        OwnEnvironment.in(context.profile().workspace(), context.host(), context.cache());
    if (context.willWriteLock()) {
      environment.provide(context.progress());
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
