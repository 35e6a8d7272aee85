package dev.plumbline.compiler;

import dev.plumbline.diagnostics.Diagnostic;
import java.util.List;
import java.util.stream.Stream;

/** What a check found, and which checks it had to skip. */
public record Checked(List<Diagnostic> diagnostics, List<Skipped> skipped) {
  public Checked {
    diagnostics = List.copyOf(diagnostics);
    skipped = List.copyOf(skipped);
  }

  public boolean holds() {
    return diagnostics.stream().noneMatch(Diagnostic::isError);
  }

  /** A copy with one more skipped check. */
  public Checked skipping(String check, String reason) {
    return new Checked(
        diagnostics,
        Stream.concat(skipped.stream(), Stream.of(new Skipped(check, reason))).toList());
  }

  /** A group of checks that was not run. */
  public record Skipped(String check, String reason) {}
}
