package dev.plumbline.runner.locking;

import dev.plumbline.compiler.Authored;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.Host;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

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

  List<AbsolutePath> wheelPaths() {
    return wheels.files().stream().map(wheel -> new AbsolutePath(wheel.toString())).toList();
  }
}
