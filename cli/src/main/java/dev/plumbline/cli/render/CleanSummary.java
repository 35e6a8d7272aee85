package dev.plumbline.cli.render;

import dev.plumbline.document.Node;
import dev.plumbline.runner.clean.Cleaner;
import dev.plumbline.runner.clean.Leftover;
import dev.plumbline.text.Words;
import java.util.List;

/** What {@code clean} would delete, with sizes. */
public record CleanSummary(List<Sized> items, List<String> unknownRuns) {
  /** A leftover, measured once. */
  public record Sized(Leftover leftover, long bytes) {}

  public static CleanSummary of(Cleaner.Survey survey) {
    return new CleanSummary(
        survey.leftovers().stream().map(each -> new Sized(each, each.bytes())).toList(),
        survey.unknownRuns());
  }

  public String total() {
    return size(bytes());
  }

  public String text() {
    return (items.isEmpty()
            ? "nothing to clean\n"
            : Columns.table(
                items.stream()
                    .map(each ->
                        List.of(
                            size(each.bytes),
                            describe(each.leftover.kind()),
                            each.leftover.owner()))
                    .toList()))
        + (unknownRuns.isEmpty()
            ? ""
            : Words.fill(
                    "kept: all runtimes and caches, and all files of {}, which may be damaged or someone else's",
                    Words.and(Words.quoted(unknownRuns)))
                + "\n");
  }

  public Node json(boolean isDeleted) {
    return Node.Mapping.EMPTY
        .with("deleted", Node.of(isDeleted))
        .with("bytes", Node.of(bytes()))
        .with("skipped_runs", Node.of(unknownRuns, Node::of))
        .with(
            "items",
            Node.of(
                items,
                each ->
                    Node.Mapping.EMPTY
                        .with("kind", Words.of(each.leftover.kind()))
                        .with("owner", each.leftover.owner())
                        .with("bytes", Node.of(each.bytes))
                        .with(
                            "paths",
                            Node.of(each.leftover.paths(), path -> Node.of(path.toString())))));
  }

  private long bytes() {
    return items.stream().mapToLong(Sized::bytes).sum();
  }

  private static String describe(Leftover.Kind kind) {
    return switch (kind) {
      case WORK_FOLDERS -> "work folders of finished shards";
      case LOST_ATTEMPTS -> "rows of attempts that did not win";
      case REUSED_COPIES -> "copies of reused files";
      case RUNTIME -> "a runtime that no run needs";
      case PYTHON -> "a Python that no run needs";
      case SERVER_CACHES -> "the servers' compile caches";
      case CONVERTED_SEEDS -> "Parquet copies of CSV and JSON seeds";
      case PREVIEW -> "a preview that has ended";
      case UNFINISHED_FILES -> "files of interrupted commands";
    };
  }

  private static String size(long bytes) {
    List<String> units = List.of("B", "KiB", "MiB", "GiB", "TiB");
    int unit =
        Math.min(units.size() - 1, (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    return Columns.rounded((double) bytes / (1L << (10 * unit))) + " " + units.get(unit);
  }
}
