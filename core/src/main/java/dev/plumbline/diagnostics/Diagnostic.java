package dev.plumbline.diagnostics;

import java.util.Comparator;
import java.util.List;

/**
 * One problem.
 *
 * @param message the cause
 * @param help the fix
 * @param related the other places in a conflict
 * @param severity that of the code, unless the problem is {@linkplain #tolerated tolerated}
 */
public record Diagnostic(
    Code code,
    String message,
    Location location,
    String help,
    List<Related> related,
    Severity severity) {
  /** The order in which the user reads the files. */
  public static final Comparator<Diagnostic> READING_ORDER =
      Comparator.comparing((Diagnostic diagnostic) -> diagnostic.location.file())
          .thenComparingInt(diagnostic -> diagnostic.location.line())
          .thenComparingInt(diagnostic -> diagnostic.location.column());

  public Diagnostic {
    related = List.copyOf(related);
  }

  public Diagnostic(
      Code code, String message, Location location, String help, List<Related> related) {
    this(code, message, location, help, related, code.severity());
  }

  /** A problem with a file as a whole. */
  public static Diagnostic about(String file, Code code, String message, String help) {
    return new Diagnostic(code, message, Location.of(file), help, List.of());
  }

  /** The same problem, but only a warning if its code can be allowed. */
  public Diagnostic tolerated() {
    return new Diagnostic(
        code, message, location, help, related, code.canBeAllowed() ? Severity.WARNING : severity);
  }

  /** Undoes {@link #tolerated}. */
  public Diagnostic strict() {
    return new Diagnostic(code, message, location, help, related);
  }

  public boolean isError() {
    return severity != Severity.WARNING;
  }

  /** Another place that takes part in the problem, and what it contributes. */
  public record Related(Location location, String message) {}
}
