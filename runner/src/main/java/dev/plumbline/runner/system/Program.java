package dev.plumbline.runner.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One call of another program. The first word is a path, because the host's PATH may differ from
 * the JVM's.
 */
public record Program(Host host, List<String> words, Duration deadline) {
  public static Program of(Host host, Duration deadline, Path program, String... arguments) {
    return new Program(host, List.of(program.toString()), deadline).plus(List.of(arguments));
  }

  public Program plus(List<String> arguments) {
    return new Program(host, Stream.concat(words.stream(), arguments.stream()).toList(), deadline);
  }

  public Program with(String variable, String value) {
    return new Program(host.with(variable, value), words, deadline);
  }

  /** The program's exit code and output. */
  public record Outcome(int exit, String out, String err) {
    public boolean succeeded() {
      return exit == 0;
    }

    /** The last line of stderr, which is where most programs say what is wrong. */
    public String lastErrorLine() {
      return err.lines()
          .filter(line -> !line.isBlank())
          .reduce((_, last) -> last)
          .orElse("exit code " + exit)
          .strip();
    }
  }

  public Outcome run() throws RunnerException {
    return run(new byte[0]);
  }

  public Outcome run(byte[] input) throws RunnerException {
    return runUnlessTimedOut(input)
        .orElseThrow(() ->
            RunnerException.of(
                    Code.UNAVAILABLE,
                    "`{}` gave no answer within {}",
                    name(),
                    Words.duration(deadline.toSeconds()))
                .help("try again, or run it by hand to see what it waits for"));
  }

  /**
   * The output goes to files, so that neither a full pipe nor a leftover grandchild process can
   * block this call. The input goes through a pipe, since it may hold secrets.
   */
  public Optional<Outcome> runUnlessTimedOut(byte[] input) throws RunnerException {
    try (Folders.Scratch scratch = Folders.Scratch.temporary(host)) {
      Path out = scratch.path().resolve("out");
      Path err = scratch.path().resolve("err");
      Process process = builder().redirectOutput(out.toFile()).redirectError(err.toFile()).start();

      Thread.ofPlatform().daemon().start(() -> feed(process, input));
      if (!endsInTime(process)) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        return Optional.empty();
      }
      return Optional.of(
          new Outcome(
              process.exitValue(),
              new String(Files.readAllBytes(out), UTF_8),
              new String(Files.readAllBytes(err), UTF_8)));
    } catch (IOException failure) {
      throw RunnerException.of(
              Code.UNAVAILABLE,
              "`{}` cannot be run: {}",
              words.getFirst(),
              Sources.reason(failure).replaceFirst(".*: (?:\\d+ \\((.*)\\) *$)?", "$1"))
          .help("check that it is there, and executable");
    }
  }

  /** The program's standard output. Throws if the program fails. */
  public String output(Code ifItFails, String help) throws RunnerException {
    Outcome outcome = run();
    if (!outcome.succeeded()) {
      throw RunnerException.of(ifItFails, "`{}` failed: {}", name(), outcome.lastErrorLine())
          .help("{}", help);
    }
    return outcome.out();
  }

  /** For a program that runs in the background. The caller must wait for it or stop it. */
  public ProcessBuilder builder() {
    ProcessBuilder builder = new ProcessBuilder(words).directory(host.workingDirectory().toFile());
    builder.environment().clear();
    builder.environment().putAll(host.environment());
    return builder;
  }

  private static void feed(Process process, byte[] input) {
    try (OutputStream pipe = process.getOutputStream()) {
      pipe.write(input);
    } catch (IOException _) {
      // The program has ended without reading it all, and its outcome says why.
    }
  }

  private boolean endsInTime(Process process) {
    try {
      return process.waitFor(deadline);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private String name() {
    return String.valueOf(Path.of(words.getFirst()).getFileName());
  }
}
