package dev.plumbline.runner.locking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Place;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** Gives places in the user's Python files. */
final class SourceLines {
  private SourceLines() {}

  /** The line without its indentation, counted from 1. Empty if the file cannot be read. */
  static Optional<Place> at(Host host, Path path, long line) {
    Path here = host.resolve(Path.of(""));
    return Sources.readRegular(
            host, path.startsWith(here) ? here.relativize(path) : path, Limits.FILE)
        .value()
        .flatMap(file ->
            Pattern.compile("(?md)^[ \\t]*([^\\r\\n]*)")
                .matcher(new String(file.bytes(), ISO_8859_1))
                .results()
                .skip(line - 1)
                .findFirst()
                .map(found ->
                    Place.root(file, new Node.Text("", new Span(found.start(1), found.end(1))))));
  }
}
