package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.cli.render.DiagnosticJson;
import dev.plumbline.cli.render.DiagnosticText;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.runner.system.Traces;
import dev.plumbline.text.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes results to stdout and everything else to stderr, as text or as JSON. */
record Console(Host host, Terminal terminal, boolean json, List<Diagnostic> deferred) {
  Console(Host host, Terminal terminal, boolean json) {
    this(host, terminal, json, new ArrayList<>());
  }

  /**
   * Reports diagnostics while the command continues. In JSON mode they are kept, and printed with
   * the others as one object at the end.
   */
  void reportOrDefer(List<Diagnostic> diagnostics) {
    if (json) {
      deferred.addAll(diagnostics);
    } else {
      report(diagnostics);
    }
  }

  void print(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    print(sink -> sink.accept(bytes, 0, bytes.length));
  }

  void print(Supplier<String> asText, Supplier<Node> asJson) {
    if (json) {
      print(asJson.get());
    } else {
      print(asText.get());
    }
  }

  void print(Node value) {
    print(sink -> Canonical.PRETTY.write(value, sink));
  }

  void print(AtomicFile.Content content) {
    try {
      AtomicFile.stream(content, terminal.out());
    } catch (IOException failure) {
      // A reader such as `head` closed the pipe early. That does not change the exit code.
      if (!Sources.reason(failure).contains("broken pipe")) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  /** Empty if the input ends without an answer. */
  Optional<String> ask(String question) {
    write(question);
    Optional<String> answer =
        new BufferedReader(new InputStreamReader(terminal.in(), UTF_8)).lines().findFirst();
    write(answer.isEmpty() || !terminal.interactive() ? "\n" : "");
    return answer;
  }

  void note(String line) {
    write(line + "\n");
  }

  void write(String text) {
    try {
      terminal.err().write(text.getBytes(UTF_8));
    } catch (IOException _) {
      // Nothing can be reported without stderr. The exit code still shows the result.
    }
  }

  Exit report(List<Diagnostic> diagnostics) {
    List<Diagnostic> all = Stream.concat(deferred.stream(), diagnostics.stream()).toList();
    deferred.clear();
    if (!all.isEmpty()) {
      note(json ? DiagnosticJson.render(all) : diagnosticText().render(all));
    }
    List<Code> errors =
        diagnostics.stream().filter(Diagnostic::isError).map(Diagnostic::code).distinct().toList();
    return errors.isEmpty()
        ? Exit.HOLDS
        : errors.equals(List.of(Code.UNAVAILABLE)) ? Exit.UNAVAILABLE : Exit.REFUSED;
  }

  /**
   * Reports the diagnostics, and then prints the value, if there is one, in the format asked for.
   */
  <T> Exit finish(Result<T> result, Function<T, String> asText, Function<T, Node> asJson) {
    return finish(result, value -> print(() -> asText.apply(value), () -> asJson.apply(value)));
  }

  /** Reports the diagnostics, and then shows the value if there is one. */
  <T> Exit finish(Result<T> result, Consumer<T> show) {
    Exit exit = report(result.diagnostics());
    result.value().ifPresent(show);
    return exit;
  }

  /** Runs the work, and reports a {@link RunnerException} as a diagnostic. */
  Exit attempt(RunnerException.Work<Exit> work) {
    try {
      return work.run();
    } catch (RunnerException exception) {
      return report(List.of(exception.toDiagnostic("")));
    }
  }

  Exit usage(@Nullable String mistake, String help) {
    report(
        List.of(Diagnostic.about("", Code.USAGE, Words.fill("{}", String.valueOf(mistake)), help)));
    return Exit.USAGE;
  }

  Exit outputFailed(IOException failure) {
    String reason = Sources.reason(failure);
    report(
        List.of(
            Diagnostic.about(
                "",
                Code.UNWRITABLE,
                "the result cannot be written: " + reason,
                "write it to a location with free space")));
    return Exit.UNAVAILABLE;
  }

  /** Leaves out the exception's message, which could quote a secret. */
  Exit bug(Throwable bug) {
    note("plumb: this is a bug in Plumbline; please report it, with these lines");
    Traces.of(bug).forEach(this::note);
    return Exit.BUG;
  }

  DiagnosticText diagnosticText() {
    return new DiagnosticText(
        terminal.interactive()
            && host.variable("NO_COLOR").orElse("").isEmpty()
            && !host.variable("TERM").orElse("").equals("dumb"));
  }
}
