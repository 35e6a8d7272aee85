package dev.plumbline.joins;

import dev.plumbline.contracts.Tally;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RowSelection;
import java.util.List;

/** Proof of which rows of a run's winners make its dataset. Merging requires this proof. */
public final class VerifiedDataset {
  private final VerifiedRun run;
  private final Recorded<RowSelection> selection;
  private final Tally tally;

  private VerifiedDataset(VerifiedRun run, Recorded<RowSelection> selection, Tally tally) {
    this.run = run;
    this.selection = selection;
    this.tally = tally;
  }

  /** Without {@code keep}, only a selection that removes nothing passes. */
  public static Result<VerifiedDataset> of(VerifiedRun run, Recorded<RowSelection> selection) {
    Disagreements found = new Disagreements();
    List<ShardAccount> shards = run.winners().stream().map(VerifiedWinner::account).toList();
    KeepRules.selection(run.plan(), shards, selection, found);
    return found.result(
        () -> new VerifiedDataset(run, selection, ShardAccount.tally(shards, selection.value())));
  }

  public VerifiedRun run() {
    return run;
  }

  public Recorded<RowSelection> selection() {
    return selection;
  }

  public Tally tally() {
    return tally;
  }
}
