package dev.plumbline.runner.locking.python;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.SecretPlaces;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Place;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Calls the Python half of Plumbline, in {@code worker/}. */
public record Worker(Host host, Path python) {
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  /**
   * {@code -B}, since the installation may be read-only and is packed as it is. With a fixed hash
   * seed, a recipe's sets have the same order in every process.
   */
  public Program program(String command, Duration deadline) throws RunnerException {
    return Program.of(host, deadline, python, "-B", folder(host).toString(), command)
        .with("PYTHONHASHSEED", "0");
  }

  public Node ask(String command, Node request) throws RunnerException {
    Program.Outcome outcome = program(command, DEADLINE).run(Canonical.COMPACT.bytes(request));
    return Json.parse(outcome.out().getBytes(UTF_8))
        .filter(_ -> outcome.succeeded())
        .orElseThrow(() -> failed(outcome));
  }

  /**
   * For a command that may take hours, and reports events before its reply. It stops when this
   * process does.
   */
  public Node follow(String command, Node request, Consumer<Node> listener) throws RunnerException {
    try (Folders.Scratch scratch = Folders.Scratch.temporary(host)) {
      Path log = scratch.path().resolve("log");
      Process process =
          program(command, Duration.ZERO).builder().redirectError(log.toFile()).start();
      try (Writer input = process.outputWriter(UTF_8);
          BufferedReader output = process.inputReader(UTF_8)) {
        input.append(Canonical.COMPACT.text(request).strip()).append('\n').flush();
        for (String line; (line = output.readLine()) != null; ) {
          Node message =
              Json.parse(line.getBytes(UTF_8)).orElse(Node.Mapping.EMPTY.with("event", "noise"));
          if (message.get("event") == null) {
            return message;
          }
          listener.accept(message);
        }
      }
      throw failed(new Program.Outcome(1, "", new String(Reads.allBytes(log), UTF_8)));
    } catch (IOException failure) {
      throw failed(new Program.Outcome(1, "", Sources.reason(failure)));
    }
  }

  /** The worker reads its requests from a pipe, so the values reach no file. */
  public static Node.Mapping withSecrets(Host host, Node request) {
    return (Node.Mapping)
        SecretPlaces.filled(
            Place.root(Source.of("", ""), request), name -> host.setting(name).orElse(""));
  }

  private RunnerException failed(Program.Outcome outcome) {
    return RunnerException.of(
            Code.CLIENT_PYTHON,
            "`{}` cannot run Data Designer: {}",
            python,
            outcome.lastErrorLine())
        .help("use Python 3.10 or later, with `data-designer` installed");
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
