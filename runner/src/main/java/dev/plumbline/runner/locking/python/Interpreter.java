package dev.plumbline.runner.locking.python;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Describes one Python interpreter and its installed packages. */
public final class Interpreter {
  private static final Shape<List<String>> PATHS = Shapes.list(Format.STRING);

  private Interpreter() {}

  /** The result is cached until the program or one of its package folders changes. */
  public static ClientRuntime describe(Host host, Path python, ResultCache cache)
      throws RunnerException {
    if (!Reads.isExecutable(python) || Reads.isDirectory(python)) {
      throw RunnerException.of(Code.CLIENT_PYTHON, "there is no program at `{}`", python)
          .help("name the `bin/python` of an environment that has Data Designer");
    }
    Worker worker = new Worker(host, python);
    String question =
        Stream.of("HOME", "PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE", "PYENV_VERSION")
            .map(host::variable)
            .toList()
            .toString();
    List<Path> files = new ArrayList<>(Worker.sources(host));
    files.addAll(List.of(python, requireNonNull(python.getParent())));
    List<Node> answers = new ArrayList<>();
    RunnerException.Work<Node> askOnce =
        () -> {
          if (answers.isEmpty()) {
            answers.add(worker.ask("describe", Node.Mapping.EMPTY));
          }
          return answers.getFirst();
        };
    cache
        .getOrCompute(
            "search path " + question, List.copyOf(files), PATHS, () -> searchPath(askOnce.run()))
        .forEach(folder -> files.add(Path.of(folder)));
    return cache.getOrCompute(
        "runtime " + question, files, ClientRuntime.SHAPE, () -> runtime(askOnce.run(), python));
  }

  public static boolean hasDataDesigner(ClientRuntime runtime) {
    return runtime.distributions().stream().anyMatch(each -> each.name().equals("data-designer"));
  }

  private static List<String> searchPath(Node answer) {
    return Json.items(answer.get("search_path")).stream()
        .map(folder -> ((Node.Scalar) folder).text())
        .toList();
  }

  private static ClientRuntime runtime(Node answer, Path python) throws RunnerException {
    Node.Mapping facts = ((Node.Mapping) answer).without("search_path");
    return Json.bind(
            ClientRuntime.SHAPE,
            Canonical.COMPACT.bytes(facts.with("runtime_sha256", Sha256.SHAPE.example().hex())))
        .map(runtime -> runtime.at(runtime.pythonExecutable()))
        .orElseThrow(() ->
            RunnerException.of(
                    Code.CLIENT_PYTHON,
                    "`{}` has a package whose name or version is malformed",
                    python)
                .help("`pip check` may name it"));
  }
}
