package dev.plumbline.runner.locking.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Calls the Python half of Plumbline, in {@code worker/}. */
public record Worker(Host host, Path python) {
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  /** {@code -B}, since the installation may be read-only and is packed as it is. */
  public Program program(String command, Duration deadline) throws RunnerException {
    return Program.of(host, deadline, python, "-B", folder(host).toString(), command);
  }

  public Node ask(String command, Node request) throws RunnerException {
    Program.Outcome outcome = program(command, DEADLINE).run(Canonical.COMPACT.bytes(request));
    return Json.parse(outcome.out().getBytes(UTF_8))
        .filter(_ -> outcome.succeeded())
        .orElseThrow(() ->
            RunnerException.of(
                    Code.CLIENT_PYTHON,
                    "`{}` cannot run Data Designer: {}",
                    python,
                    outcome.lastErrorLine())
                .help("use Python 3.10 or later, with `data-designer` installed"));
  }

  /** The files that the worker's answers depend on. */
  public static List<Path> sources(Host host) throws RunnerException {
    try {
      return Folders.walk(folder(host)).stream()
          .filter(file -> file.toString().endsWith(".py"))
          .toList();
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.UNAVAILABLE, folder(host), failure);
    }
  }

  static Path folder(Host host) throws RunnerException {
    return host.installation().resolve("worker");
  }
}
