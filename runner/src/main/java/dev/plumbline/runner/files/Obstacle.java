package dev.plumbline.runner.files;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Something in the world that stands in the way. Whoever catches it knows which line to blame. */
public final class Obstacle extends Exception {
  private static final long serialVersionUID = 1;

  private final Code code;
  private final String help;

  private Obstacle(Code code, String cause, String help) {
    super(cause, null, false, false);
    this.code = code;
    this.help = help;
  }

  /** See {@link Words#fill} for the message. */
  public static Cause of(Code code, String message, Object... arguments) {
    return new Cause(code, Words.fill(message, arguments));
  }

  public static Obstacle unreadable(Code code, Path path, IOException failure) {
    return of(code, "`{}` cannot be read: {}", path, Sources.reason(failure))
        .help("{}", Sources.advice(path));
  }

  public static Obstacle unwritable(Path path, IOException failure) {
    return of(Code.UNWRITABLE, "`{}` cannot be written: {}", path, Sources.reason(failure))
        .help(
            failure instanceof NoSuchFileException
                ? "make its folder first"
                : "check the folder's permissions and your quota");
  }

  /** An obstacle that has yet to say what to do about it. */
  public record Cause(Code code, String message) {
    public Obstacle help(String fix, Object... arguments) {
      return new Obstacle(code, message, Words.fill(fix, arguments));
    }
  }

  /** Work that may meet one. */
  @FunctionalInterface
  public interface Work<T> {
    T run() throws Obstacle;
  }

  /** Does the work, and blames a whole file if it fails. */
  public static <T> Result<T> result(String file, Work<T> work) {
    try {
      return Result.of(work.run());
    } catch (Obstacle obstacle) {
      return Result.refused(obstacle.about(file));
    }
  }

  public Diagnostic about(String file) {
    return Diagnostic.about(file, code, reason(), help);
  }

  public void blame(Place place, Findings findings) {
    findings.report(code, place, "{}", reason()).help("{}", help);
  }

  /** The value, or the first error as an obstacle. */
  public static <T> T unless(Result<T> result) throws Obstacle {
    Diagnostic error =
        result.diagnostics().stream().filter(Diagnostic::isError).findFirst().orElse(null);
    if (error != null) {
      throw new Obstacle(
          error.code(),
          (error.location().file().isEmpty() ? "" : Words.fill("`{}`: ", error.location().file()))
              + error.message(),
          error.help());
    }
    return result.orElseThrow();
  }

  /** Whether it is of a kind that goes away, as a full disk or a silent controller does. */
  public boolean mayPass() {
    return code == Code.UNAVAILABLE || code == Code.UNWRITABLE;
  }

  public Code code() {
    return code;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
