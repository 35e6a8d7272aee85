package dev.plumbline.cli;

import dev.plumbline.cli.render.RunSummary;
import dev.plumbline.cli.render.TotalsSummary;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.history.Totals;
import dev.plumbline.reconcile.Situation;
import dev.plumbline.reconcile.Standing;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.merge.Salvage;
import dev.plumbline.runner.session.Session;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

final class MergeCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Verify every shard's winner, and merge them into the dataset.",
          "A run does this by itself when its last shard has won.");
  private final Supplier<Optional<Path>> incomplete =
      syntax.option(
          "--incomplete",
          "DEST",
          Path::of,
          "Instead write the verified rows that there are, and a list of the others, into this folder.");
  private final RunName run = new RunName(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return run.with(
        console,
        follower ->
            incomplete.get().isPresent()
                ? salvage(console, follower.session(), incomplete.get().get())
                : merge(follower));
  }

  private static Exit merge(Follower follower) throws Obstacle {
    Session session = follower.session();
    Situation situation = session.lookAtRecords();
    long unwon =
        situation.standings().stream().filter(each -> each != Standing.WON).count()
            - Session.shardsThatLostTheirWinner(situation).size();
    if (unwon > 0) {
      throw Obstacle.of(
              Code.MERGE_REFUSED,
              "there is no winner for {} of {}",
              unwon,
              Words.count(situation.standings().size(), "shard"))
          .help(
              "`plumb status {}` says why; `--incomplete DEST` writes the rows that there are",
              follower.handle());
    }
    return follower.show(session.merge());
  }

  private static Exit salvage(Console console, Session session, Path destination) throws Obstacle {
    Situation situation = session.lookAtRecords();
    long rows = new Salvage(console.host(), session.run(), situation).write(destination);
    Node totals = TotalsSummary.json(Totals.of(session.history(situation)));
    long records = situation.plan().invocation().authored().numRecords();
    return console.finish(
        Result.of(destination),
        path ->
            Words.fill(
                "wrote {} of {} rows to {}{}\n",
                rows,
                records,
                path,
                rows == records ? "" : "; its " + Salvage.MARKER + " lists the others"),
        path ->
            RunSummary.identity(situation)
                .with("dataset", console.host().resolve(path).toString())
                .with("rows", Node.of(rows))
                .with("records", Node.of(records))
                .with("totals", totals));
  }
}
