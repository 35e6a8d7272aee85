package dev.plumbline.cli;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.cli.render.RunSummary;
import dev.plumbline.cli.render.TotalsSummary;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.history.Totals;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.merge.Opening;
import dev.plumbline.runner.merge.PartialMerge;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

final class MergeCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Verify every shard's winner, and merge them into the dataset.",
          "A run does this automatically when every shard has a winner.");
  private final Supplier<Optional<Path>> incomplete =
      syntax.option(
          "--incomplete",
          "DEST",
          Path::of,
          "Instead, write the verified rows so far, and a list of the missing rows, to this folder.");
  private final RunName run = new RunName(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return run.toContinue(
        console,
        display ->
            incomplete.get().isPresent()
                ? mergePartially(console, display.current().session(), incomplete.get().get())
                : merge(display));
  }

  private static Exit merge(Display whole) throws RunnerException {
    RunDisplay display = whole.current();
    RunSession session = display.session();
    RunSnapshot snapshot = session.readRecords();
    long withoutWinner = RunSession.shardsWithoutWinner(snapshot);
    if (withoutWinner > 0) {
      throw RunnerException.of(
              Code.MERGE_REFUSED,
              "there is no winner for {} of {}",
              withoutWinner,
              Words.count(snapshot.shardStates().size(), "shard"))
          .help(
              "`plumb status {}` says why; `--incomplete DEST` writes the finished rows",
              display.handle());
    }
    RunSnapshot merged = session.merge();
    return whole instanceof StagesDisplay && merged.state() == RunState.SUCCEEDED
        ? whole.launch()
        : display.show(merged);
  }

  private static Exit mergePartially(Console console, RunSession session, Path destination)
      throws RunnerException {
    RunSnapshot snapshot = session.readRecords();
    long rows = new PartialMerge(console.host(), session.run(), snapshot).write(destination);
    Node totals =
        TotalsSummary.json(
            Totals.of(session.history(snapshot)),
            snapshot.plan().keep(),
            Status.of(snapshot).tally());
    long records = snapshot.plan().records().length();
    long wanted = requireNonNullElse(snapshot.plan().keep().rows(), records);
    return console.finish(
        Result.of(destination),
        path ->
            Words.fill(
                    "wrote {} of {} rows to {}{}\n",
                    rows,
                    wanted,
                    path,
                    rows == wanted ? "" : "; its " + PartialMerge.MARKER + " lists the others")
                + "open them with: "
                + Words.printable(
                    Opening.ofParts(
                        snapshot.plan().destination(), console.host().resolve(path).toString()))
                + "\n",
        path ->
            RunSummary.identity(snapshot)
                .with("dataset", console.host().resolve(path).toString())
                .with("rows", Node.of(rows))
                .with("records", Node.of(records))
                .with("totals", totals));
  }
}
