package dev.plumbline.cli.render;

import static dev.plumbline.cli.render.Columns.count;
import static dev.plumbline.cli.render.Columns.grouped;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.history.History;
import dev.plumbline.history.RunWarnings;
import dev.plumbline.history.Totals;
import dev.plumbline.journal.Failure;
import dev.plumbline.reconcile.Loading;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.merge.Opening;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * A run's status. Fits on one screen for any run size.
 *
 * @param handle names the run in the commands that are suggested
 * @param isSeen whether the scheduler has answered
 * @param hasLostItsDataset whether a file of the merged dataset is gone
 * @param result present once the dataset is merged
 * @param lastLines returns the given number of lines from the end of a failure's log
 */
public record RunSummary(
    RunSnapshot snapshot,
    History history,
    Loading loading,
    String handle,
    boolean isSeen,
    boolean hasLostItsDataset,
    Optional<CollectionResult> result,
    BiFunction<Status.Trouble, Integer, List<String>> lastLines) {
  private static final int BAR_CELLS = 30;
  private static final int MAX_FAILURES = 4;
  private static final int MAX_LOGS = 20;
  private static final int LOG_LINES = 12;
  private static final int LOG_WIDTH = 160;

  public static Node.Mapping identity(RunSnapshot snapshot) {
    return Node.Mapping.EMPTY
        .with("run_id", snapshot.plan().runId().text())
        .with("run_dir", snapshot.plan().folder().root().text())
        .with("state", Words.of(snapshot.state()));
  }

  /** The message for a run that continues after this command exits. */
  public static String left(RunSnapshot snapshot, String handle, boolean asJson) {
    return asJson
        ? Canonical.PRETTY.text(identity(snapshot))
        : "the run goes on; see it with `plumb status "
            + handle
            + "`, or stop it with `plumb cancel "
            + handle
            + "`\n";
  }

  public static String line(RunSnapshot snapshot, Loading loading) {
    Status status = Status.of(snapshot);
    return rows(status, status.rows())
        + "; "
        + shards(status, true)
        + (loading.shards().isEmpty()
            ? ""
            : ", "
                + loading.shards().size()
                + " still loading"
                + loading.reason().map(reason -> ": " + shortened(reason)).orElse(""))
        + snapshot.journalSummary().setback().map(reason -> "; " + reason).orElse("");
  }

  public static Node progress(RunSnapshot snapshot) {
    Status status = Status.of(snapshot);
    return Node.Mapping.EMPTY.with(
        "progress",
        identity(snapshot)
            .with("rows", Node.of(status.rows()))
            .with("rejected", Node.of(status.rejected()))
            .with("filtered", Node.of(status.tally().filteredRecords()))
            .with("target", target(status))
            .with("records", Node.of(status.records())));
  }

  public String text() {
    Status status = Status.of(snapshot);
    int cells = (int) (Math.min(1, status.share()) * BAR_CELLS);
    List<List<String>> table = new ArrayList<>();
    table.add(
        List.of(
            "Run",
            snapshot.plan().runId()
                + ": "
                + Words.of(status.state())
                + (hasLostItsDataset ? ", but its dataset is missing or changed" : "")));
    table.add(
        List.of(
            "Rows",
            "["
                + "#".repeat(cells)
                + ".".repeat(BAR_CELLS - cells)
                + "] "
                + rows(status, changedRows().orElse(status.rows()))));
    table.add(List.of("Shards", shards(status, isSeen)));
    List<String> filtered = KeepSummary.lines(snapshot.plan().keep(), status.tally());
    filtered.forEach(
        line -> table.add(List.of(line.equals(filtered.getFirst()) ? "Filtered" : "", line)));
    if (!snapshot.liveArrays().isEmpty() && !status.state().isOver()) {
      table.add(
          List.of(
              "Jobs",
              Words.and(snapshot.liveArrays())
                  + (status.waits().isEmpty()
                      ? ""
                      : ", waiting for " + Words.and(status.waits()))));
    }
    if (snapshot.liveTasks().isEmpty() && !status.state().isOver()) {
      snapshot
          .watcherWait()
          .ifPresent(reason ->
              table.add(
                  List.of(
                      "Jobs",
                      "the watcher, waiting for "
                          + reason
                          + "; `plumb retry "
                          + handle
                          + "` does its work now")));
    }
    if (!loading.shards().isEmpty()) {
      table.add(
          List.of(
              "Loading",
              "shard"
                  + (loading.shards().size() == 1 ? " " : "s ")
                  + Words.and(loading.shards())
                  + loading.reason().map(reason -> ": " + reason).orElse("")));
    }
    Totals totals = Totals.of(history);
    TotalsSummary.line(totals).ifPresent(line -> table.add(List.of("Totals", line)));
    for (ModelSummary model : ModelSummary.of(history)) {
      List<String> lines = model.lines();
      table.add(List.of("Model", lines.getFirst()));
      lines.stream().skip(1).forEach(line -> table.add(List.of("", line)));
    }
    warnings(status, totals).forEach(each -> table.add(List.of("Warning", each.message())));
    status.refusal().ifPresent(reason -> table.add(List.of("Stopped", reason)));
    List<Status.Trouble> troubles =
        status.troubles().stream()
            .sorted(Comparator.comparing(each -> !each.isFinal()))
            .limit(MAX_FAILURES)
            .toList();
    for (Status.Trouble trouble : troubles) {
      table.add(
          List.of(
              trouble.isFinal() ? "Failed" : "Retrying",
              (trouble.shards().isEmpty()
                      ? ""
                      : "shard"
                          + (trouble.shards().size() == 1 ? " " : "s ")
                          + Words.and(trouble.shards())
                          + ": ")
                  + trouble.failure().message()));
      log(trouble, trouble.isFinal() ? Math.max(2, LOG_LINES / 2 / troubles.size()) : 2)
          .forEach(line -> table.add(List.of("", "| " + shortened(line))));
      table.add(List.of("", advice(trouble)));
    }
    if (status.troubles().size() > troubles.size()) {
      table.add(
          List.of(
              "",
              "`--format json` lists "
                  + count(status.troubles().size() - troubles.size(), "more failure")));
    }
    if (hasDataset(status)) {
      AbsolutePath dataset = snapshot.plan().destination().root();
      if (status.rejected() > 0) {
        table.add(List.of("Rejects", dataset.resolve("rejected.jsonl").text()));
      }
      changedRows()
          .ifPresent(_ ->
              table.add(
                  shaping().expand().isEmpty()
                      ? List.of(
                          "Processed",
                          "the last processors were given " + count(status.rows(), "row"))
                      : List.of("Expanded", "from " + count(status.rows(), "row"))));
      if (!splits().isEmpty()) {
        table.add(
            List.of(
                "Splits",
                splits().entrySet().stream()
                    .map(each -> each.getKey() + " " + grouped(each.getValue()))
                    .collect(Collectors.joining(", "))));
      }
      table.add(List.of("Open", Opening.of(snapshot.plan().destination())));
      Opening.upload(snapshot.plan()).ifPresent(command -> table.add(List.of("Upload", command)));
      table.add(List.of("Dataset", dataset.text()));
    }
    next(status).ifPresent(command -> table.add(List.of("Next", command)));
    return Columns.table(table);
  }

  public Node json() {
    Status status = Status.of(snapshot);
    Node.Mapping shards = Node.Mapping.EMPTY;
    for (ShardState shardState : ShardState.values()) {
      shards =
          shards.with(Words.of(shardState), Node.of(status.shards().getOrDefault(shardState, 0)));
    }
    Totals totals = Totals.of(history);
    List<Status.Trouble> withLogs = status.troubles().stream().limit(MAX_LOGS).toList();
    return identity(snapshot)
        .with("totals", TotalsSummary.json(totals, snapshot.plan().keep(), status.tally()))
        .with("models", Node.of(ModelSummary.of(history), ModelSummary::json))
        .with(
            "warnings",
            Node.of(
                warnings(status, totals),
                each ->
                    Node.Mapping.EMPTY.with("kind", each.kind()).with("message", each.message())))
        .with("rows", Node.of((long) changedRows().orElse(status.rows())))
        .with("splits", Shapes.COUNTS_BY_NAME.write(splits()))
        .with("target", target(status))
        .with("records", Node.of(status.records()))
        .with("rows_per_second", Node.of(status.rowsPerSecond()))
        .with(
            "seconds_left",
            status.secondsLeft().isPresent()
                ? Node.of(status.secondsLeft().getAsLong())
                : Node.Null.VALUE)
        .with("shards", shards)
        .with(
            "loading",
            Node.Mapping.EMPTY
                .with("shards", Node.of(loading.shards(), shard -> Node.of((long) shard)))
                .with("reason", loading.reason().map(Node::of).orElse(Node.Null.VALUE)))
        .with(
            "job_ids",
            Node.of(
                snapshot.journalSummary().journal().stream()
                    .flatMap(each -> each.job().stream())
                    .toList(),
                id -> Node.of((long) id)))
        .with(
            "dataset",
            hasDataset(status)
                ? Node.of(snapshot.plan().destination().root().text())
                : Node.Null.VALUE)
        .with("refusal", status.refusal().map(Node::of).orElse(Node.Null.VALUE))
        .with(
            "failures",
            Node.of(
                status.troubles(),
                trouble ->
                    Node.Mapping.EMPTY
                        .with("cause", Words.of(trouble.failure().cause()))
                        .with("message", trouble.failure().message())
                        .with("final", Node.of(trouble.isFinal()))
                        .with("shards", Node.of(trouble.shards(), shard -> Node.of((long) shard)))
                        .with(
                            "log",
                            Node.of(
                                withLogs.contains(trouble) ? log(trouble, LOG_LINES) : List.of(),
                                Node::of))));
  }

  private Shaping shaping() {
    return snapshot.plan().destination().shaping();
  }

  private Optional<Long> changedRows() {
    return result.flatMap(CollectionResult::changedRows);
  }

  private Map<String, Long> splits() {
    Map<String, Long> rows = new LinkedHashMap<>();
    result.ifPresent(
        merged -> shaping().splitNames().forEach(name -> rows.put(name, merged.rowsOf(name))));
    return rows;
  }

  private boolean hasDataset(Status status) {
    return status.state() == RunState.SUCCEEDED && !hasLostItsDataset;
  }

  private List<RunWarnings.Warning> warnings(Status status, Totals totals) {
    List<RunWarnings.Warning> all = new ArrayList<>(RunWarnings.of(history, totals));
    snapshot
        .journalSummary()
        .lastTopUp()
        .filter(_ -> !status.state().isOver())
        .ifPresent(why ->
            all.add(
                new RunWarnings.Warning(
                    "top_up", why + ", so some shards go on with more records")));
    if (status.refusal().isEmpty()) {
      snapshot
          .journalSummary()
          .setback()
          .ifPresent(reason ->
              all.add(
                  new RunWarnings.Warning(
                      "setback",
                      reason
                          + (isSeen && status.isUnattended() ? "" : "; it is tried again soon"))));
    }
    snapshot.liveTasks().stream()
        .filter(ObservedJob::isBlocked)
        .findFirst()
        .ifPresent(job ->
            all.add(
                new RunWarnings.Warning(
                    "blocked",
                    "Slurm will not start job "
                        + job.id()
                        + " as it is ("
                        + job.reason()
                        + "); cancel the run, and `plumb check` its file")));
    snapshot
        .blockedWatcher()
        .filter(_ -> !status.state().isOver())
        .ifPresent(reason ->
            all.add(
                new RunWarnings.Warning(
                    "watcher",
                    "Slurm will never start the watcher ("
                        + reason
                        + "), so only `plumb retry --wait "
                        + handle
                        + "` retries and merges; for later runs, set `watcher` in the profile")));
    splits()
        .forEach((name, rows) -> {
          if (rows == 0) {
            all.add(
                new RunWarnings.Warning(
                    "empty_split",
                    Words.fill(
                        "the split `{}` has no rows, since too few rows differ in {}; raise its share or split by other columns, and run again with `--reuse`",
                        name,
                        Words.and(Words.quoted(shaping().splitBy())))));
          }
        });
    if (status.target() != null && shaping().expand().isEmpty()) {
      changedRows()
          .ifPresent(rows ->
              all.add(
                  new RunWarnings.Warning(
                      "yield",
                      "`keep.rows` gave "
                          + count(status.rows(), "row")
                          + ", and a processor has made them "
                          + grouped(rows))));
    }
    if (status.state() == RunState.CANCELLED && history.rowsLostByCancelling() > 0) {
      all.add(
          new RunWarnings.Warning(
              "rows_lost",
              count(history.rowsLostByCancelling(), "finished row")
                  + " will have to be made again, since `resume` is `never`; `--reuse` keeps them in a new run, and `resume: if_possible` in the same one"));
    }
    return all;
  }

  /** The logs say nothing of a low yield. */
  private List<String> log(Status.Trouble trouble, int lines) {
    return trouble.failure().cause() == Failure.Cause.YIELD
        ? List.of()
        : lastLines.apply(trouble, lines);
  }

  private static Node target(Status status) {
    return status.target() == null ? Node.Null.VALUE : Node.of((long) status.target());
  }

  /**
   * How many rows there are, and of how many. {@code rows} differs from the status's after a
   * processor.
   */
  public static String rowsOf(Status status, long rows) {
    long filtered = status.tally().filteredRecords();
    if (rows == status.rows() && (status.target() != null || filtered == 0)) {
      return grouped(rows)
          + " of "
          + count(requireNonNullElse(status.target(), status.records()), "row");
    }
    long done = status.tally().rows() + filtered + status.rejected();
    return count(rows, "row")
        + " from "
        + (done < status.records() && status.target() == null
            ? grouped(done) + " of " + count(status.records(), "record")
            : count(done, "record"));
  }

  private static String rows(Status status, long rows) {
    String rate = Columns.rounded(status.rowsPerSecond());
    return rowsOf(status, rows)
        + status.secondsLeft().stream()
            .mapToObj(seconds ->
                ", "
                    + rate
                    + " a second, about "
                    + Words.duration(seconds < 600 ? seconds : seconds / 60 * 60)
                    + " left")
            .findFirst()
            .orElse("");
  }

  private static String shards(Status status, boolean isSeen) {
    return status.shards().entrySet().stream()
        .map(each ->
            grouped(each.getValue())
                + " "
                + (each.getKey() != ShardState.UNSEEN
                    ? Words.of(each.getKey())
                    : isSeen ? "unknown for now" : "queued or running"))
        .collect(Collectors.joining(", "));
  }

  private String advice(Status.Trouble trouble) {
    String logs =
        "plumb logs "
            + handle
            + " --shard "
            + trouble.example().shard()
            + " --attempt "
            + trouble.example().ordinal();
    if (!trouble.isFinal()) {
      return logs;
    }
    return switch (trouble.failure().cause()) {
      case PIN_CHANGED -> "restore it and retry; or submit the run file again, as a new run";
      case YIELD -> "plumb rows " + handle + " --filtered";
      case SKIPPED -> "fix the failure of the first shards";
      case TIME_LIMIT ->
          "give it more time or more shards, and submit that with `--reuse " + handle + "`";
      case OUT_OF_MEMORY -> "ask for more `submission.memory`";
      case ROWS ->
          trouble.failure().missing().isEmpty() ? logs : "plumb rows " + handle + " --rejects";
      default -> logs;
    };
  }

  private Optional<String> next(Status status) {
    return switch (status.state()) {
      case SUCCEEDED ->
          Optional.of("plumb merge " + handle)
              .filter(_ ->
                  hasLostItsDataset
                      || status.shards().size() > 1
                      || !status.shards().containsKey(ShardState.WON));
      case FAILED -> afterFailure(status);
      case CANCELLED -> Optional.of("plumb retry " + handle);
      case QUEUED, RUNNING, MERGING ->
          Optional.of(
              isSeen && status.isUnattended()
                  ? "plumb retry " + handle + ", unless `plumb run` is still running it"
                  : "plumb status " + handle + " --watch");
    };
  }

  /** A retry would meet the same records again, and a merge the same processor. */
  private Optional<String> afterFailure(Status status) {
    String edit = "edit the run file or builder, and submit that with `--reuse " + handle + "`";
    if (status.troubles().stream()
        .anyMatch(each -> each.failure().cause() == Failure.Cause.YIELD)) {
      return Optional.of(
          "raise `num_records` or loosen a rule, and submit that with `--reuse "
              + handle
              + "`"
              + (status.rows() == 0
                  ? ""
                  : "; or `plumb merge " + handle + " --incomplete DEST` for the rows so far"));
    }
    if (status.shards().keySet().stream().allMatch(ShardState::hasRows)) {
      return Optional.of(
              "if the cause is in the builder, "
                  + edit
                  + "; else fix it, and run `plumb merge "
                  + handle
                  + "`")
          .filter(_ -> status.rows() > 0);
    }
    if (status.troubles().isEmpty()
        || !status.troubles().stream()
            .allMatch(each -> each.failure().cause() == Failure.Cause.ROWS)) {
      return Optional.of("plumb retry " + handle + "; or " + edit);
    }
    return Optional.of(
        status.rows() > 0
                && (status.target() != null
                    ? status.rows() == status.target()
                    : status.rows()
                            + status.tally().filteredRecords()
                            + status.rejected()
                            + history.failedRecords()
                        == status.records())
            ? "plumb accept " + handle + ", which leaves those records out; or " + edit
            : "fix the cause: "
                + edit
                + "; `plumb retry "
                + handle
                + "` helps only if the cause is elsewhere");
  }

  private static String shortened(String line) {
    String plain = Words.withoutColours(line).replace('\t', ' ');
    return Words.length(plain) <= LOG_WIDTH
        ? plain
        : plain.substring(0, plain.offsetByCodePoints(0, LOG_WIDTH)) + "...";
  }
}
