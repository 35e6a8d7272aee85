package dev.plumbline.compiler;

import dev.plumbline.diagnostics.Diagnostic;
import java.util.List;

/** What a check found, and what it could not look at. */
public record Checked(List<Diagnostic> diagnostics, List<Skipped> skipped) {
  public Checked {
    diagnostics = List.copyOf(diagnostics);
    skipped = List.copyOf(skipped);
  }

  public boolean holds() {
    return diagnostics.stream().noneMatch(Diagnostic::isError);
  }

  /** A group of checks that was not run. */
  public record Skipped(String check, String reason) {}
}
