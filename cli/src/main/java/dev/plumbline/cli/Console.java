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
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Results go to stdout and all else to stderr, for a person or else as JSON. */
record Console(Host host, Terminal terminal, boolean json, List<Diagnostic> held) {
  Console(Host host, Terminal terminal, boolean json) {
    this(host, terminal, json, new ArrayList<>());
  }

  /**
   * For diagnostics that are not the command's last word. A program gets them all as one object, at
   * the end.
   */
  void hold(List<Diagnostic> diagnostics) {
    if (json) {
      held.addAll(diagnostics);
    } else {
      report(diagnostics);
    }
  }

  void print(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    print(sink -> sink.accept(bytes, 0, bytes.length));
  }

  void print(Supplier<String> forPeople, Supplier<Node> forPrograms) {
    if (json) {
      print(forPrograms.get());
    } else {
      print(forPeople.get());
    }
  }

  void print(Node value) {
    print(sink -> Canonical.PRETTY.write(value, sink));
  }

  void print(AtomicFile.Content content) {
    try {
      AtomicFile.stream(content, terminal.out());
    } catch (IOException failure) {
      // A reader such as `head` has seen all it wanted, which changes nothing about the verdict.
      if (!Sources.reason(failure).contains("broken pipe")) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  void note(String line) {
    write(line + "\n");
  }

  void write(String aside) {
    try {
      terminal.err().write(aside.getBytes(UTF_8));
    } catch (IOException _) {
      // There is nowhere left to say so; the exit code still tells.
    }
  }

  Exit report(List<Diagnostic> diagnostics) {
    List<Diagnostic> all = Stream.concat(held.stream(), diagnostics.stream()).toList();
    held.clear();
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
  <T> Exit finish(Result<T> result, Function<T, String> forPeople, Function<T, Node> forPrograms) {
    return finish(
        result, value -> print(() -> forPeople.apply(value), () -> forPrograms.apply(value)));
  }

  /** Reports the diagnostics, and then shows the value if there is one. */
  <T> Exit finish(Result<T> result, Consumer<T> show) {
    Exit exit = report(result.diagnostics());
    result.value().ifPresent(show);
    return exit;
  }

  /** Does the work, and reports what stands in its way. */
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
                "send it somewhere with room")));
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
