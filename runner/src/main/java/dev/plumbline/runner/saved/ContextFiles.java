package dev.plumbline.runner.saved;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.document.Node;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reuse.Definition;
import dev.plumbline.reuse.Offer;
import dev.plumbline.runner.locking.python.Worker;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The images, sounds and videos that an earlier run's rows name for its prompts. They have no pins,
 * so their times decide.
 *
 * @param changed why each column counts as changed: one of its files has been touched
 * @param unknown why the files of a column cannot be judged by their times
 */
public record ContextFiles(Map<String, String> changed, Map<String, String> unknown) {
  /**
   * {@code start} is when the earlier run began, and {@code folder} is where its relative paths
   * start.
   */
  public static ContextFiles of(
      Worker worker, Definition earlier, List<Offer> offers, Instant start, AbsolutePath folder)
      throws RunnerException {
    ContextFiles files = new ContextFiles(new TreeMap<>(), new TreeMap<>());
    Map<String, List<String>> sources = earlier.contextColumns();
    if (sources.isEmpty()) {
      return files;
    }
    Node reply =
        worker.ask(
            "context_files",
            Node.Mapping.EMPTY
                .with("folder", folder.text())
                .with(
                    "columns",
                    Node.of(
                        sources.values().stream().flatMap(List::stream).distinct().toList(),
                        Node::of))
                .with(
                    "groups",
                    Node.of(
                        offers,
                        offer -> Node.of(tables(offer.saved()), AbsolutePath.SHAPE::write))));
    sources.forEach((column, names) ->
        names.forEach(name -> {
          Node latest = requireNonNull(reply.get(name));
          Optional<String> doubt = Optional.ofNullable(latest.string("doubt"));
          if (doubt.isPresent()) {
            files.unknown.put(column, Words.fill("its context `{}` {}", name, doubt.get()));
          } else if (!start.isAfter(Instant.EPOCH.plusNanos(Json.number(latest.get("nanos"))))) {
            files.changed.put(
                column,
                Words.fill(
                    "its context names `{}`, which has been touched since the earlier run began",
                    requireNonNull(latest.string("path"))));
          }
        }));
    return files;
  }

  private static List<AbsolutePath> tables(Reuse.Saved saved) {
    return Stream.concat(
            saved.rows().stream(),
            saved.attachments().entrySet().stream()
                .filter(each -> each.getKey().startsWith(Definition.DROPPED_FOLDER + "/"))
                .map(Map.Entry::getValue))
        .map(file -> file.path())
        .toList();
  }
}
