package dev.plumbline.runner.locking.python;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Shapes;
import dev.plumbline.wire.Nothing;
import dev.plumbline.wire.PythonCommands;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Describes one Python interpreter and its installed packages. */
public final class Interpreter {

  private Interpreter() {}

  /** The result is cached until the program or one of its package folders changes. */
  public static ClientRuntime describe(Host host, Path python, ResultCache cache)
      throws RunnerException {
    if (!Reads.isExecutable(python) || Reads.isDirectory(python)) {
      throw RunnerException.of(Code.CLIENT_PYTHON, "there is no program at `{}`", python)
          .help("name the `bin/python` of an environment that has Data Designer");
    }
    PythonWorker worker = new PythonWorker(host, python);
    String question =
        Stream.of("HOME", "PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE", "PYENV_VERSION")
            .map(host::variable)
            .toList()
            .toString();
    List<Path> files = new ArrayList<>(PythonWorker.sources(host));
    files.addAll(List.of(python, requireNonNull(python.getParent())));
    List<PythonCommands.Description> answers = new ArrayList<>();
    RunnerException.Work<PythonCommands.Description> askOnce =
        () -> {
          if (answers.isEmpty()) {
            answers.add(worker.ask(PythonCommands.DESCRIBE, new Nothing()));
          }
          return answers.getFirst();
        };
    cache
        .getOrCompute(
            "search path " + question,
            List.copyOf(files),
            Shapes.STRINGS,
            () -> askOnce.run().searchPath())
        .forEach(folder -> files.add(Path.of(folder)));
    return cache.getOrCompute(
        "runtime " + question, files, ClientRuntime.SHAPE, () -> askOnce.run().runtime());
  }

  public static boolean hasDataDesigner(ClientRuntime runtime) {
    return runtime.distributions().stream().anyMatch(each -> each.name().equals("data-designer"));
  }
}
