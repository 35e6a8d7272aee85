package dev.plumbline.cli.render;

import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import java.util.List;

/** Diagnostics as one JSON object on one line. */
public final class DiagnosticJson {
  private DiagnosticJson() {}

  public static String render(List<Diagnostic> diagnostics) {
    return Canonical.COMPACT.text(
        Node.Mapping.EMPTY.with("diagnostics", Node.of(diagnostics, DiagnosticJson::one)));
  }

  private static Node one(Diagnostic diagnostic) {
    return at(diagnostic.location(), diagnostic.message())
        .with("code", diagnostic.code().toString())
        .with("severity", diagnostic.severity().toString())
        .with("help", diagnostic.help())
        .with(
            "related",
            Node.of(diagnostic.related(), other -> at(other.location(), other.message())));
  }

  private static Node.Mapping at(Location location, String message) {
    return Node.Mapping.EMPTY
        .with("file", location.file())
        .with("line", Node.of(location.line()))
        .with("column", Node.of(location.column()))
        .with("path", location.path())
        .with("message", message);
  }
}
