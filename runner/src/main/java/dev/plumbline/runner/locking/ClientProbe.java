package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.compiler.Authored;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.Host;
import dev.plumbline.wire.Preparation;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The client's Python, with the wheels of the run's extra packages. */
record ClientProbe(ClientRuntime runtime, WheelProbe wheels) {
  static Optional<ClientProbe> of(
      ProbeContext context, Authored.Neighbours neighbours, Path scratch) {
    return PythonProbe.of(context)
        .flatMap(python ->
            WheelProbe.of(context, python, neighbours, scratch)
                .map(wheels -> new ClientProbe(python, wheels)));
  }

  /** Why a check that needs the client is skipped, if there is none. */
  static String absence(ProbeContext context) {
    return context.findings().hasErrors()
        ? "other errors come first"
        : "no Python here has Data Designer yet; `plumb lock` installs it";
  }

  PythonWorker worker(Host host) {
    return PythonWorker.of(host, runtime);
  }

  /** What a worker needs before it can load a builder that is not yet part of a run. */
  Preparation preparation(@Nullable LockedRecipe recipe) {
    RecipeCode code = recipe == null ? null : recipe.code();
    return Preparation.of(
        wheelPaths(),
        code,
        name -> requireNonNull(requireNonNull(code).modules().get(name)).path());
  }

  List<AbsolutePath> wheelPaths() {
    return wheels.files().stream().map(wheel -> new AbsolutePath(wheel.toString())).toList();
  }
}
