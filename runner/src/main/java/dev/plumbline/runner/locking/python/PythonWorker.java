package dev.plumbline.runner.locking.python;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.SecretPlaces;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.wire.Fault;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.WorkerCommand;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Asks the Python half of Plumbline, in {@code worker/}. */
public record PythonWorker(Host host, Path python) {
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  /** A reply, or the fault that the worker has raised instead. */
  public record Answer<R>(@Nullable R reply, @Nullable Fault fault) {
    public R orElseThrow(Function<Fault, RunnerException> refusal) throws RunnerException {
      if (fault != null) {
        throw refusal.apply(fault);
      }
      return requireNonNull(reply);
    }
  }

  public static PythonWorker of(Host host, ClientRuntime runtime) {
    return new PythonWorker(host, Path.of(runtime.pythonExecutable().text()));
  }

  public static PythonWorker of(Host host, ResolvedPlan plan) {
    return of(host, plan.client().runtime());
  }

  /**
   * {@code -B}, since the installation may be read-only and is packed as it is. With a fixed hash
   * seed, a recipe's sets have the same order in every process.
   */
  public Program program(String command, Duration deadline) throws RunnerException {
    return Program.of(host, deadline, python, "-B", folder(host).toString(), command)
        .with("PYTHONHASHSEED", "0");
  }

  /** For a command that has no fault of its own. */
  public <Q, R> R ask(WorkerCommand<Q, R> command, Q request) throws RunnerException {
    return call(command, request).orElseThrow(fault -> failed(fault.text()));
  }

  public <Q, R> Answer<R> call(WorkerCommand<Q, R> command, Q request) throws RunnerException {
    return call(command, request, DEADLINE, this::failed);
  }

  /** {@code crash} gets the last line of a worker that has ended without an answer. */
  public <Q, R> Answer<R> call(
      WorkerCommand<Q, R> command,
      Q request,
      Duration deadline,
      Function<String, RunnerException> crash)
      throws RunnerException {
    Program.Outcome outcome =
        program(command.name(), deadline).run(Canonical.COMPACT.bytes(write(command, request)));
    Node message =
        Json.parse(outcome.out().getBytes(UTF_8))
            .filter(_ -> outcome.succeeded())
            .orElseThrow(() -> crash.apply(outcome.lastErrorLine()));
    return message.get(FromWorker.KEY) == null
        ? new Answer<>(read(command.reply(), message), null)
        : new Answer<>(null, (Fault) read(FromWorker.SHAPE, message));
  }

  /** For a command that may take hours. It stops when this process does. */
  public <Q, R> Answer<R> follow(
      WorkerCommand<Q, R> command, Q request, Consumer<FromWorker> listener)
      throws RunnerException {
    try (Folders.Scratch scratch = Folders.Scratch.temporary(host)) {
      Path log = scratch.path().resolve("log");
      Process process =
          program(command.name(), Duration.ZERO).builder().redirectError(log.toFile()).start();
      try (Writer input = process.outputWriter(UTF_8);
          BufferedReader output = process.inputReader(UTF_8)) {
        input.append(Canonical.COMPACT.text(write(command, request)).strip()).append('\n').flush();
        for (String line; (line = output.readLine()) != null; ) {
          Node message = Json.parse(line.getBytes(UTF_8)).orElse(null);
          if (message == null) {
            continue; // A site's start-up script has printed it.
          } else if (message.get(FromWorker.KEY) == null) {
            return new Answer<>(read(command.reply(), message), null);
          }
          FromWorker event = read(FromWorker.SHAPE, message);
          if (event instanceof Fault fault) {
            return new Answer<>(null, fault);
          }
          listener.accept(event);
        }
      }
      throw failed(
          new Program.Outcome(1, "", new String(Reads.allBytes(log), UTF_8)).lastErrorLine());
    } catch (IOException failure) {
      throw failed(Sources.reason(failure));
    }
  }

  /** The worker reads its messages from a pipe, so the values reach no file. */
  public static Node withSecrets(Host host, Node message) {
    return SecretPlaces.filled(
        Place.root(Source.of("", ""), message), name -> host.setting(name).orElse(""));
  }

  private <Q> Node write(WorkerCommand<Q, ?> command, Q request) {
    Node message = command.request().write(request);
    return command.takesSecrets() ? withSecrets(host, message) : message;
  }

  public <T> T read(Shape<T> shape, Node message) throws RunnerException {
    Result<T> read = Json.bind(shape, message);
    return read.value()
        .orElseThrow(() ->
            RunnerException.of(
                    Code.CLIENT_PYTHON,
                    "`{}` gives an answer that cannot be used: {}",
                    python,
                    read.diagnostics().getFirst().message())
                .help(
                    "if that is a package's name or version, `pip check` may explain it; otherwise please report this as a bug"));
  }

  private RunnerException failed(String reason) {
    return RunnerException.of(
            Code.CLIENT_PYTHON, "`{}` cannot run Data Designer: {}", python, reason)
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
