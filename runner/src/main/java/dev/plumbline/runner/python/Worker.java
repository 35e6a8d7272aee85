package dev.plumbline.runner.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.runner.files.Folders;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Json;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.process.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Calls the Python half of Plumbline, in {@code worker/}. */
public record Worker(Host host, Path python) {
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  /** {@code -B}, since the installation may be read-only and is packed as it is. */
  public Program program(String command, Duration deadline) throws Obstacle {
    return Program.of(host, deadline, python, "-B", folder(host).toString(), command);
  }

  public Node ask(String command, Node request) throws Obstacle {
    Program.Outcome outcome = program(command, DEADLINE).run(Canonical.COMPACT.bytes(request));
    return Json.parse(outcome.out().getBytes(UTF_8))
        .filter(_ -> outcome.succeeded())
        .orElseThrow(() ->
            Obstacle.of(
                    Code.CLIENT_PYTHON,
                    "`{}` cannot run Data Designer: {}",
                    python,
                    outcome.complaint())
                .help("use Python 3.10 or later, with `data-designer` installed"));
  }

  /** What an answer of the worker depends on. */
  public static List<Path> sources(Host host) throws Obstacle {
    try {
      return Folders.walk(folder(host)).stream()
          .filter(file -> file.toString().endsWith(".py"))
          .toList();
    } catch (IOException failure) {
      throw Obstacle.unreadable(Code.UNAVAILABLE, folder(host), failure);
    }
  }

  static Path folder(Host host) throws Obstacle {
    return host.installation().resolve("worker");
  }
}
