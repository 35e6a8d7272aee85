package dev.plumbline.runner.saved;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reuse.Definition;
import dev.plumbline.reuse.Offer;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.AttachmentKind;
import dev.plumbline.text.Words;
import dev.plumbline.wire.ContextTimes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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
      PythonWorker worker,
      Definition earlier,
      List<Offer> offers,
      Instant start,
      AbsolutePath folder)
      throws RunnerException {
    ContextFiles files = new ContextFiles(new TreeMap<>(), new TreeMap<>());
    Map<String, List<String>> sources = earlier.contextColumns();
    if (sources.isEmpty()) {
      return files;
    }
    ContextTimes request =
        new ContextTimes(
            folder,
            sources.values().stream().flatMap(List::stream).distinct().toList(),
            offers.stream().map(offer -> tables(offer.saved())).toList());
    Map<String, ContextTimes.Latest> times = worker.ask(ContextTimes.COMMAND, request).columns();
    sources.forEach((column, names) ->
        names.forEach(name -> {
          ContextTimes.Latest latest = requireNonNull(times.get(name));
          if (latest.doubt() != null) {
            files.unknown.put(column, Words.fill("its context `{}` {}", name, latest.doubt()));
          } else if (!start.isAfter(Instant.EPOCH.plusNanos(latest.nanos()))) {
            files.changed.put(
                column,
                Words.fill(
                    "its context names `{}`, which has been touched since the earlier run began",
                    latest.path()));
          }
        }));
    return files;
  }

  private static List<AbsolutePath> tables(Reuse.Saved saved) {
    return Stream.concat(
            saved.rows().stream(),
            Stream.ofNullable(saved.attachments().get(AttachmentKind.DROPPED)))
        .map(file -> file.path())
        .toList();
  }
}
