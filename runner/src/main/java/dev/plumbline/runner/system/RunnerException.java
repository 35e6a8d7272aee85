package dev.plumbline.runner.system;

import static java.util.Objects.requireNonNull;

import dev.plumbline.audit.RunView;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;

/**
 * An error in the environment, such as a missing file or a failed command. The code that catches it
 * adds the file and line to report it on.
 */
public final class RunnerException extends Exception {
  private static final long serialVersionUID = 1;

  private final Code code;
  private final String help;

  private RunnerException(Code code, String cause, String help) {
    super(cause, null, false, false);
    this.code = code;
    this.help = help;
  }

  /** See {@link Words#fill} for the message. */
  public static Cause of(Code code, String message, Object... arguments) {
    return new Cause(code, Words.fill(message, arguments));
  }

  public static RunnerException unreadable(Code code, Path path, IOException failure) {
    boolean passes = RunView.isTemporary(Sources.reason(failure));
    return of(
            passes ? Code.UNAVAILABLE : code,
            "`{}` cannot be read: {}",
            path,
            Sources.reason(failure))
        .help("{}", passes ? "try again when the file system answers" : Sources.advice(path));
  }

  public static RunnerException unwritable(Path path, IOException failure) {
    return of(Code.UNWRITABLE, "`{}` cannot be written: {}", path, Sources.reason(failure))
        .help(
            failure instanceof NoSuchFileException
                ? "make its folder first"
                : "check the folder's permissions and your quota");
  }

  /** An error that still needs its help text. */
  public record Cause(Code code, String message) {
    public RunnerException help(String fix, Object... arguments) {
      return new RunnerException(code, message, Words.fill(fix, arguments));
    }
  }

  /** Work that may throw a {@link RunnerException}. */
  @FunctionalInterface
  public interface Work<T> {
    T run() throws RunnerException;
  }

  /** Does the work. A failure is reported on {@code file}, without a line number. */
  public static <T> Result<T> catching(String file, Work<T> work) {
    try {
      return Result.of(work.run());
    } catch (RunnerException exception) {
      return Result.refused(exception.toDiagnostic(file));
    }
  }

  public Diagnostic toDiagnostic(String file) {
    return Diagnostic.about(file, code, reason(), help);
  }

  public void reportAt(Place place, Findings findings) {
    findings.report(code, place, "{}", reason()).help("{}", help);
  }

  /** Returns the value, or throws the first error. */
  public static <T> T valueOrThrow(Result<T> result) throws RunnerException {
    Diagnostic error =
        result.diagnostics().stream()
            .filter(Diagnostic::isError)
            // Prefer a failed read: the errors that follow from it do not mean that files are
            // damaged.
            .min(Comparator.comparing(each -> each.code() != Code.UNAVAILABLE))
            .orElse(null);
    if (error != null) {
      throw new RunnerException(
          error.code(),
          (error.location().file().isEmpty() ? "" : Words.fill("`{}`: ", error.location().file()))
              + error.message(),
          error.help());
    }
    return result.orElseThrow();
  }

  /**
   * Whether the error may go away by itself, like a full disk or a Slurm controller that does not
   * answer.
   */
  public boolean isTemporary() {
    return code == Code.UNAVAILABLE || code == Code.UNWRITABLE || RunView.isTemporary(reason());
  }

  public RunnerException withMoreHelp(String more, Object... arguments) {
    return new RunnerException(code, reason(), help + Words.fill(more, arguments));
  }

  public Code code() {
    return code;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
