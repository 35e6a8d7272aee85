package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Tally;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.joins.ShardAccount;
import dev.plumbline.joins.ShardSet;
import dev.plumbline.joins.VerifiedDataset;
import dev.plumbline.joins.VerifiedRun;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Outcome;
import dev.plumbline.keep.Choice;
import dev.plumbline.keep.Texts;
import dev.plumbline.reconcile.JournalSummary;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.RowSelection;
import dev.plumbline.text.Words;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The step between the last shard and the dataset. It finds whether the shards' rows are enough,
 * and only then makes the waiting results winners. The same attempts always give the same answer,
 * so no shard can win while another process tops it up.
 */
public final class Completion {
  private final Run run;
  private final VerifiedRun proof;
  private final Choice choice;

  /** Gives what {@code keep.unique} compares of these winners. */
  @FunctionalInterface
  public interface TextSource {
    Texts of(List<VerifiedWinner> winners) throws RunnerException;
  }

  /**
   * How a merge has ended.
   *
   * @param tally null without {@code keep}
   * @param shortfall null if the dataset was made
   */
  public record Ending(
      @Nullable Tally tally, @Nullable String shortfall, List<Outcome.TopUp> topUps) {
    public static Ending merged(@Nullable Tally tally) {
      return new Ending(tally, null, List.of());
    }

    public Outcome at(Timestamp now) {
      return new Outcome(
          shortfall == null ? Outcome.Kind.DONE : Outcome.Kind.SHORT,
          now,
          null,
          shortfall,
          tally,
          topUps);
    }
  }

  /** {@code journal} is what the merge was decided on. */
  public Completion(Run run, JournalSummary journal, TextSource source) throws RunnerException {
    this.run = run;
    this.proof = prove(run);
    for (VerifiedWinner winner : proof.winners()) {
      if (run.plan().hasTarget()
          && winner.attempt().value().attemptOrdinal()
              != journal.ordinal(winner.account().shard().shardIndex())) {
        throw RunnerException.of(
                Code.UNAVAILABLE,
                "{} has had another attempt since the merge began",
                winner.shardId())
            .help("merge again");
      }
    }
    this.choice =
        choose(
            run,
            proof.winners().stream().map(VerifiedWinner::account).toList(),
            source.of(proof.winners()));
  }

  /** Closes the texts. */
  public static Choice choose(Run run, List<ShardAccount> shards, Texts texts)
      throws RunnerException {
    try (texts) {
      return new Choice(run.plan(), shards, texts);
    } catch (UncheckedIOException failure) {
      throw RunnerException.of(
              Code.UNAVAILABLE,
              "a temporary file in the run's folder has failed: {}",
              String.valueOf(failure.getCause()))
          .help("check your quota, and merge again");
    }
  }

  /** Runs the shard join, and verifies each shard's result by reading its files again. */
  public static VerifiedRun prove(Run run) throws RunnerException {
    ShardSet shards = RunnerException.valueOrThrow(run.proofs().shards());
    List<VerifiedWinner> winners =
        run.store()
            .map(
                run.plan().shards(),
                shard -> RunnerException.valueOrThrow(run.winner(shard.shardId(), null)));
    return RunnerException.valueOrThrow(VerifiedRun.of(shards, winners));
  }

  /** Empty if the rows are enough. */
  public Optional<Ending> shortfall() {
    Tally tally = choice.tally();
    if (choice.missing() <= 0 && (tally.rows() > 0 || tally.filteredRecords() == 0)) {
      return Optional.empty();
    }
    List<Outcome.TopUp> topUps =
        choice.topUps().entrySet().stream()
            .map(each ->
                new Outcome.TopUp(
                    new Decision.AttemptRef(
                        each.getKey(),
                        (int)
                            proof.winners().get(each.getKey()).attempt().value().attemptOrdinal()),
                    each.getValue()))
            .toList();
    String why =
        topUps.isEmpty()
            ? choice.explainShortfall()
            : Words.fill("the dataset lacks {}", Words.count(choice.missing(), "row"));
    return Optional.of(new Ending(tally, why, topUps));
  }

  /** Proves the choice of rows, and publishes each winner that has waited for that. */
  public VerifiedDataset publish() throws RunnerException {
    VerifiedDataset dataset =
        RunnerException.valueOrThrow(
            VerifiedDataset.of(
                proof,
                run.records()
                    .draft(
                        RowSelection.FORMAT,
                        new RelativePath(RowSelection.FILE),
                        choice.selection())));
    if (run.plan().hasTarget()) {
      run.store().map(proof.winners(), new Verdicts(run)::publish);
    }
    return dataset;
  }
}
