package dev.plumbline.compiler;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Change;
import dev.plumbline.document.Node;
import dev.plumbline.text.Words;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One way in which two runs differ.
 *
 * @param subject what differs, in the user's terms, or else the path of keys to it
 * @param before null where it was unset, and likewise {@code after}
 * @param consequence the effect on work that is already done, if that is worth reporting
 */
public record Difference(
    String subject, @Nullable Node before, @Nullable Node after, @Nullable String consequence) {
  private static final Map<String, String> SUBJECTS =
      Map.of(
          "array_tasks.count", "shards",
          "array_tasks.max_concurrent", "shards at a time",
          "invocation.num_records", "records",
          "submission.time_limit", "time limit",
          "retry.max_attempts", "attempts",
          "output.root", "destination",
          "locked.python", "the client's Python",
          "locked.build", "Plumbline's build",
          "locked.run_id", "run id");
  private static final Pattern MOVES_RANGES =
      Pattern.compile("array_tasks\\.(count|split)|invocation\\.num_records");
  private static final Pattern CHANGES_ROWS =
      Pattern.compile(
          "(?s)builder.*|locked\\.(pins|providers).*|invocation\\.(input_bindings.*|records_per_seed_row)|deployments\\.([^.]*|.*\\.(model|revision|served_model_name|also_serves.*))");

  /** Such as "builder.columns.answer is added: the rows will differ". */
  @Override
  public String toString() {
    String change =
        before == null && after instanceof Node.Mapping
            ? "is added"
            : after == null && before instanceof Node.Mapping
                ? "is removed"
                : Words.fill("{} -> {}", value(before), value(after));
    return Words.fill("{} ", subject) + change + (consequence == null ? "" : ": " + consequence);
  }

  private static String value(@Nullable Node node) {
    return node == null
        ? "unset"
        : node instanceof Node.Text text && text.text().matches("\\S+")
            ? text.text()
            : Canonical.COMPACT.text(node);
  }

  static Difference of(Change change) {
    String keys = String.join(".", change.path());
    String consequence =
        MOVES_RANGES.matcher(keys).matches()
            ? "a new run, which keeps the finished rows only with `--reuse`"
            : CHANGES_ROWS.matcher(keys).matches() ? "the rows will differ" : null;
    return new Difference(
        SUBJECTS.getOrDefault(keys, keys.replaceFirst("^locked\\.", "")),
        change.before(),
        change.after(),
        consequence);
  }
}
