package dev.plumbline.cli;

import dev.plumbline.cli.render.Columns;
import dev.plumbline.cli.render.RowText;
import dev.plumbline.config.Keep;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.Reject;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.runner.saved.RowChoice;
import dev.plumbline.runner.saved.SavedRows;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Show;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import picocli.CommandLine.TypeConversionException;

final class RowsCommand implements Command {
  private static final int USUAL_ROWS = 5;
  private static final int MOST_ROWS = 1000;

  private final Syntax syntax =
      new Syntax("Show some rows of a run that is under way, has failed or has finished.");
  private final Supplier<Optional<Integer>> count = count(syntax, "How many to show. Default: 5.");
  private final BooleanSupplier samples =
      syntax.flag("--sample", "Choose them at random, instead of taking the first.");
  private final Supplier<Optional<List<Long>>> listed =
      syntax.option(
          "--record",
          "LIST",
          RowsCommand::records,
          "Show these records, counted from 0, such as 7 or 3,10-12.");
  private final BooleanSupplier showsRejects =
      syntax.flag("--rejects", "Show the records that have failed for good, instead of rows.");
  private final BooleanSupplier showsFiltered =
      syntax.flag(
          "--filtered",
          "Show the records that `keep` has removed, each with its rule, instead of rows.");
  private final Supplier<Optional<List<String>>> columns =
      syntax.option(
          "--columns",
          "LIST",
          text -> Stream.of(text.split(",", -1)).map(String::strip).distinct().toList(),
          "Show only these columns, such as question,answer.");
  private final Supplier<Optional<String>> where =
      syntax.option(
          "--where",
          "CONDITION",
          text -> text,
          "Show only records that meet this, such as 'verdict.quality.score < 3'.");
  private final RunName run = new RunName(syntax);

  /** Declares {@code --rows}. */
  static Supplier<Optional<Integer>> count(Syntax syntax, String description) {
    return syntax.option(
        "-n --rows",
        "N",
        text -> {
          if (!text.matches("[1-9][0-9]{0,3}") || Integer.parseInt(text) > MOST_ROWS) {
            throw new TypeConversionException("give a number from 1 to " + MOST_ROWS);
          }
          return Integer.valueOf(text);
        },
        description);
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    if (listed.get().isPresent() && (samples.getAsBoolean() || count.get().isPresent())) {
      return console.usage(
          "`--record` says which records to show", "leave out `--sample` and `--rows`");
    }
    if (showsRejects.getAsBoolean() && showsFiltered.getAsBoolean()) {
      return console.usage(
          "`--rejects` and `--filtered` show different records", "give one of them");
    }
    if (showsRejects.getAsBoolean() && (columns.get().isPresent() || where.get().isPresent())) {
      return console.usage(
          "a rejected record has no values", "leave out `--columns` and `--where`");
    }
    int wanted = count.get().orElse(USUAL_ROWS);
    RowChoice choice =
        listed
            .get()
            .<RowChoice>map(RowChoice.Listed::new)
            .orElse(
                samples.getAsBoolean()
                    ? new RowChoice.Sample(wanted)
                    : new RowChoice.First(wanted));
    return run.with(console, display -> show(console, display, choice));
  }

  private Exit show(Console console, RunDisplay display, RowChoice choice) throws RunnerException {
    SavedRows saved = new SavedRows(console.host(), display.session().run());
    RunSnapshot snapshot = display.session().readRecords();
    Keep keep = snapshot.plan().keep();
    boolean showsRows = !showsRejects.getAsBoolean() && !showsFiltered.getAsBoolean();
    // A record that is asked for by its number is shown, whatever has become of it.
    boolean showsAll = showsRows && listed.get().isPresent();
    SavedRows.Contents contents = saved.contents();
    String condition = where.get().orElse(null);
    // Only the merged dataset has the rows of `expand`, and the messages.
    Shaping shaping = snapshot.plan().destination().shaping();
    boolean isShaped = !shaping.expand().isEmpty() || !shaping.messages().isEmpty();
    Optional<SavedRows.Contents> dataset =
        isShaped && listed.get().isEmpty()
            ? display.session().result().flatMap(saved::dataset)
            : Optional.empty();
    Show.Rows whole = showsRows ? dataset.orElse(contents).rows(choice, condition) : Show.Rows.NONE;
    SavedRows.FilteredRows removed =
        contents.filtered(
            showsFiltered.getAsBoolean() || showsAll ? choice : new RowChoice.First(0), condition);
    requireColumns(whole.columns());
    Show.Rows rows = columns.get().map(whole::selecting).orElse(whole);
    SavedRows.FilteredRows filtered =
        columns
            .get()
            .map(names ->
                new SavedRows.FilteredRows(removed.shown().selecting(names), removed.all()))
            .orElse(removed);
    List<Reject> all = saved.rejects();
    List<Reject> rejects =
        showsRejects.getAsBoolean() || showsAll ? choice.amongRejects(all) : List.of();
    long filteredRecords = Ranges.count(filtered.all().records());
    String total =
        showsRows
            ? Columns.count(rows.rows().size(), "row")
                + " shown"
                + hint("--filtered", filteredRecords, "filtered record")
                + hint("--rejects", all.size(), "rejected record")
            : showsRejects.getAsBoolean()
                ? shownOf(rejects.size(), all.size(), "rejected record")
                : shownOf(filtered.shown().rows().size(), filteredRecords, "filtered record");
    console.print(
        () ->
            RowText.of(dataset.isPresent() ? "Row" : "Record", rows, _ -> "")
                + RowText.of(filtered, keep)
                + RowText.of(rejects)
                + snapshot.plan().runId()
                + " ("
                + stateOf(snapshot)
                + "): "
                + total
                + "\n",
        () ->
            RowText.json(rows)
                .with("run_id", snapshot.plan().runId().text())
                .with("run_dir", snapshot.plan().folder().root().text())
                .with("state", stateOf(snapshot))
                .with("filtered", RowText.json(filtered, keep))
                .with("rejects", Node.of(rejects, Reject.SHAPE::write)));
    List<Long> absent =
        listed.get().orElse(List.of()).stream()
            .filter(record ->
                !rows.records().contains(record)
                    && !filtered.shown().records().contains(record)
                    && rejects.stream().noneMatch(each -> each.record() == record))
            .toList();
    if (absent.isEmpty() || !showsRows || condition != null) {
      return Exit.HOLDS;
    }
    long records = snapshot.plan().records().length();
    throw RunnerException.of(Code.ROWS_ABSENT, "the run has no row for record {}", Words.or(absent))
        .help(
            "{}",
            absent.getLast() >= records
                ? "its records are 0 to " + (records - 1)
                : (snapshot.state().isOver()
                        ? "the run has ended without it"
                        : "rows are saved every few seconds")
                    + "; `plumb status "
                    + display.handle()
                    + "` says how far the run is");
  }

  /** Only rows can show a misspelt name, since a filtered record lacks columns on purpose. */
  private void requireColumns(List<String> known) throws RunnerException {
    for (String name : known.isEmpty() ? List.<String>of() : columns.get().orElse(List.of())) {
      if (!known.contains(name)) {
        throw RunnerException.of(Code.ROWS_ABSENT, "the rows have no column `{}`", name)
            .help("{}", Spelling.suggest(name, known, "use"));
      }
    }
  }

  private static String hint(String option, long count, String noun) {
    return count == 0 ? "" : "; `" + option + "` shows " + Columns.count(count, noun);
  }

  private static String shownOf(int shown, long all, String noun) {
    return all == 0 ? "no " + noun + "s" : Columns.count(all, noun) + ", " + shown + " shown";
  }

  /** The scheduler is not asked, so a queued run looks like a running one. */
  private static String stateOf(RunSnapshot snapshot) {
    return snapshot.state().isOver() ? Words.of(snapshot.state()) : "unfinished";
  }

  private static List<Long> records(String text) {
    NavigableSet<Long> records = new TreeSet<>();
    for (String item : text.split(",", -1)) {
      String[] ends = item.strip().split("-", 2);
      if (!item.strip().matches("[0-9]{1,18}(-[0-9]{1,18})?")
          || Long.parseLong(ends[0]) > Long.parseLong(ends[ends.length - 1])) {
        throw new TypeConversionException("give record numbers, such as `7` or `3,10-12`");
      }
      LongStream.rangeClosed(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]))
          .limit(MOST_ROWS + 1)
          .forEach(records::add);
      if (records.size() > MOST_ROWS) {
        throw new TypeConversionException("give at most " + MOST_ROWS + " records");
      }
    }
    return List.copyOf(records);
  }
}
