package dev.plumbline.joins;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.state.RowSelection;
import dev.plumbline.state.RunManifest;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The individual checks of the joins. An audit uses them because it must continue with whichever
 * records are still readable. None of these checks returns a proof.
 */
public record JoinRules(StoredPlan plan, Disagreements found) {
  public void run(Recorded<RunManifest> run) {
    ShardJoin.run(plan, run, found);
  }

  public void shard(
      @Nullable RunManifest run, PlannedShard planned, Recorded<ShardManifest> shard) {
    ShardJoin.shard(plan, run, planned, shard, found);
  }

  public void attempt(Recorded<AttemptManifest> attempt) {
    AttemptJoin.inAnyState(plan, attempt, found);
  }

  public void readiness(AttemptManifest attempt, Recorded<AttemptReadiness> snapshot) {
    ReadinessJoin.anySnapshot(plan, attempt, snapshot, found);
  }

  /** Checks a committed result, and the winner that is based on it if there is one. */
  public void commit(
      Recorded<AttemptManifest> attempt,
      Recorded<ClientResult> result,
      Recorded<CandidateOutputManifest> candidate,
      @Nullable Recorded<ShardWinner> winner) {
    Commit commit = new Commit(plan, attempt, result, candidate);
    commit.check(found);
    if (winner != null) {
      commit.checkWon(winner, found);
    }
  }

  public void rejects(
      Recorded<CandidateOutputManifest> candidate, @Nullable Recorded<RejectManifest> list) {
    RejectRules.check(plan, candidate, list, found);
  }

  public void leftOut(
      Recorded<CandidateOutputManifest> candidate,
      @Nullable Recorded<LeftOut> list,
      List<Reject> rejects) {
    KeepRules.shard(plan, candidate, list, rejects, found);
  }

  public void filteredValues(Recorded<LeftOut> list, AttachmentList attachments) {
    KeepRules.values(list, attachments, found);
  }

  public void selection(List<ShardAccount> winners, Recorded<RowSelection> selection) {
    KeepRules.selection(plan, winners, selection, found);
  }

  public void claim(Recorded<AttemptManifest> attempt, Recorded<ShardWinner> winner) {
    WinnerJoin.claim(plan, attempt, winner, found);
  }

  public void runId(Recorded<?> record, RunId id) {
    PlanRules.runId(plan, id, found.about(record));
  }

  public void candidateFiles(
      CandidateOutputManifest candidate, Map<AbsolutePath, FileFacts> facts) {
    DataRules.candidate(candidate, facts, found);
  }

  public void attachments(
      Recorded<CandidateOutputManifest> candidate,
      @Nullable Recorded<AttachmentList> list,
      Map<AbsolutePath, FileFacts> facts) {
    DataRules.attachments(candidate, list, facts, found);
  }

  public void mergedFile(DataFile listed, FileFacts facts) {
    DataRules.file(listed, facts, Code.MERGE_OUTPUT, Code.MERGE_OUTPUT, found);
  }

  /** This check and {@link #latest} need no plan. */
  public static void sequence(
      @Nullable ShardManifest shard,
      List<Recorded<AttemptManifest>> attempts,
      Disagreements found) {
    AttemptSequence.sequence(shard, attempts, found);
    AttemptSequence.ended(attempts, found);
    AttemptSequence.createdInOrder(attempts, found);
  }

  public static void latest(
      long highestOrdinal, Recorded<ShardWinner> winner, Disagreements found) {
    AttemptSequence.latest(highestOrdinal, winner, found);
  }
}
