package dev.plumbline.runner.merge;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.journal.Failure;
import dev.plumbline.keep.Choice;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.protocol.Completion;
import dev.plumbline.runner.protocol.PartialAttempt;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.saved.VerifiedOutput;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Merges the verified rows of a run that cannot finish, with a list of the missing records. It
 * changes nothing in the run.
 */
public record PartialMerge(Host host, Run run, RunSnapshot snapshot) {
  public static final String MARKER = CollectionResult.INCOMPLETE_FILE;

  /** Records that a dataset lacks, and why. */
  private record Gap(RecordRange range, ShardId shard, String reason) {}

  /** Returns the number of rows written. */
  public long write(Path named) throws RunnerException {
    Path destination = Parts.real(host.resolve(named).normalize());
    if (Stream.concat(
            run.plan().workspace().reserved().stream(), Stream.of(run.plan().destination().root()))
        .anyMatch(taken -> destination.startsWith(Parts.real(Path.of(taken.text()))))) {
      throw RunnerException.of(
              Code.MERGE_REFUSED, "`{}` is kept for a run's state, or for the whole dataset", named)
          .help("choose a folder of its own");
    }
    Parts.requireFree(destination);
    List<VerifiedOutput> found = new ArrayList<>();
    List<Gap> gaps = new ArrayList<>();
    for (PlannedShard shard : run.plan().shards()) {
      rowsOf(shard, gaps).ifPresent(found::add);
    }
    Finisher finisher = new Finisher(host, run);
    Choice choice =
        Completion.choose(
            run, found.stream().map(VerifiedOutput::account).toList(), finisher.texts(found));
    long rows = choice.tally().rows();
    if (rows == 0) {
      throw RunnerException.of(Code.MERGE_REFUSED, "the run has no verified rows")
          .help("`plumb status` says why");
    }
    try (Folders.Scratch staging = Folders.Scratch.in(requireNonNull(destination.getParent()))) {
      Path scratch = staging.path().resolve(".kept");
      finisher.gather(found, staging.path());
      List<Parts.Input> inputs =
          finisher.sift(found, choice.selection().removed(), staging.path(), scratch);
      finisher.withholdDropped(inputs, staging.path());
      new Parts(host, run).write(inputs, staging.path());
      Folders.discard(scratch);
      AtomicFile.replace(
          staging.path().resolve(MARKER),
          sink ->
              Canonical.PRETTY.write(marker(rows, gaps, Finisher.pendingProcessors(found)), sink));
      Parts.publish(staging.path(), destination);
      return rows;
    } catch (IOException failure) {
      throw RunnerException.unwritable(destination, failure);
    }
  }

  /** The shard's winning candidate, or else the candidate with the fewest missing rows. */
  private Optional<VerifiedOutput> rowsOf(PlannedShard shard, List<Gap> gaps)
      throws RunnerException {
    int index = shard.shardIndex();
    ShardState shardState = snapshot.shardStates().get(index);
    String reason =
        snapshot.facts(index).failures().reversed().stream()
            .findFirst()
            .map(Failure::message)
            .orElse("the shard is " + Words.of(shardState));
    if (shardState.hasRows()) {
      Result<VerifiedWinner> winner = run.winner(shard.shardId(), null);
      if (winner.value().isPresent()) {
        winner
            .orElseThrow()
            .rejects()
            .forEach(reject ->
                gaps.add(
                    new Gap(
                        new RecordRange(reject.record(), reject.record() + 1),
                        shard.shardId(),
                        Words.fill(
                            "rejected, in the column `{}`: {}",
                            reject.column(),
                            reject.message()))));
        return winner.value().map(VerifiedOutput::of);
      }
      reason = winner.diagnostics().getFirst().message();
    }
    for (PartialAttempt attempt :
        PartialAttempt.allOf(run, shard.shardId(), snapshot.journalSummary().ordinal(index))) {
      Result<VerifiedOutput> rows = VerifiedOutput.of(shard, attempt, run.proofs());
      if (rows.value().isPresent()) {
        attempt
            .missing()
            .forEach(range -> gaps.add(new Gap(range, shard.shardId(), attempt.reason())));
        return rows.value();
      }
      reason = rows.diagnostics().getFirst().message();
    }
    gaps.add(new Gap(shard.recordRange(), shard.shardId(), reason));
    return Optional.empty();
  }

  private Node marker(long rows, List<Gap> gaps, List<String> processors) {
    Optional<SiteFacts> site = SiteFacts.toHide(host, run.plan());
    return (processors.isEmpty()
            ? Node.Mapping.EMPTY
            : Node.Mapping.EMPTY.with("pending_processors", Node.of(processors, Node::of)))
        .with("schema_version", Node.of(1))
        .with("run_id", run.plan().runId().text())
        .with("requested_records", Node.of(run.plan().invocation().authored().numRecords()))
        .with("actual_records", Node.of(rows))
        .with(
            "missing",
            Node.of(
                gaps,
                gap ->
                    ((Node.Mapping) RecordRange.SHAPE.write(gap.range))
                        .with("shard_id", gap.shard.text())
                        .with(
                            "reason",
                            site.map(it -> it.outOfMessage(gap.reason)).orElse(gap.reason))));
  }
}
