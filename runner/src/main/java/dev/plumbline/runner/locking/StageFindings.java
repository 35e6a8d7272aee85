package dev.plumbline.runner.locking;

import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.draft.StageFile;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Gathers what was found in each stage. A mistake in a key at the top is found in every stage, and
 * is reported once.
 */
final class StageFindings {
  private final StageFile file;
  private final Map<List<Object>, Diagnostic> diagnostics = new LinkedHashMap<>();
  private final Map<Checked.Skipped, List<String>> skipped = new LinkedHashMap<>();

  StageFindings(StageFile file) {
    this.file = file;
  }

  void add(int stage, Checked checked) {
    for (Diagnostic found : checked.diagnostics()) {
      Location at = found.location();
      diagnostics.putIfAbsent(
          List.of(found.code(), found.message(), at.file(), at.line(), at.column()),
          new Diagnostic(
              found.code(),
              found.message(),
              inFile(stage, at),
              found.help(),
              found.related().stream()
                  .map(other ->
                      new Diagnostic.Related(inFile(stage, other.location()), other.message()))
                  .toList(),
              found.severity()));
    }
    checked
        .skipped()
        .forEach(check ->
            skipped.computeIfAbsent(check, _ -> new ArrayList<>()).add(file.names().get(stage)));
  }

  Checked and(List<Diagnostic> ofFile) {
    return new Checked(
        Stream.concat(diagnostics.values().stream(), ofFile.stream())
            .sorted(Diagnostic.READING_ORDER)
            .toList(),
        skipped.entrySet().stream()
            .map(each ->
                each.getValue().size() == file.stages().size()
                    ? each.getKey()
                    : new Checked.Skipped(
                        each.getKey().check() + " in " + Words.and(Words.quoted(each.getValue())),
                        each.getKey().reason()))
            .toList());
  }

  /** A stage is compiled as a run file of its own, so its pointers lack the stage. */
  private Location inFile(int stage, Location at) {
    Place own = file.stages().get(stage).own();
    boolean isOwn =
        at.file().equals(own.source().name())
            && own.isWritten()
            && (own.following(at.path()).isWritten()
                || !file.root().following(at.path()).isWritten());
    return isOwn
        ? new Location(at.file(), at.line(), at.column(), own.pointer() + at.path(), at.excerpt())
        : at;
  }
}
