package dev.plumbline.audit;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.joins.Chain;
import dev.plumbline.joins.JoinRules;
import dev.plumbline.joins.ShardJoin;
import dev.plumbline.joins.ShardSet;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.joins.WinnerJoin;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RunManifest;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers from a run's folder all that a proof needs, so that no caller can leave an attempt out.
 */
public record Proofs(RunView view, StoredPlan plan) {
  /**
   * The proof of a shard's winner, whether that is published yet or not.
   *
   * @param success the verdict that the last attempt's own job is about to write; null for any
   *     other caller
   */
  public Result<VerifiedWinner> winner(ShardId id, @Nullable Recorded<AttemptManifest> success) {
    Inspector inspector = new Inspector(view);
    RelativePath folder = RunFolder.of(id);
    Recorded<ShardManifest> shard =
        inspector.required(ShardManifest.FORMAT, folder.resolve(RunFolder.SHARD));
    Inspector.Slot<ShardWinner> published =
        inspector.optional(ShardWinner.FORMAT, folder.resolve(RunFolder.WINNER));
    List<AttemptFolder> folders = AttemptFolder.readAll(inspector, id, null);
    List<Recorded<AttemptManifest>> attempts =
        new ArrayList<>(
            folders.stream().flatMap(each -> Stream.ofNullable(each.attempt())).toList());
    if (success != null
        && !attempts.isEmpty()
        && !attempts.getLast().value().state().isFinal()
        && attempts.getLast().value().key().equals(success.value().key())) {
      attempts.set(attempts.size() - 1, success);
    }
    AttemptFolder last = folders.isEmpty() ? null : folders.getLast();
    if (inspector.found().diagnostics().stream().anyMatch(Diagnostic::isError) || shard == null) {
      return Result.refused(inspector.found().diagnostics());
    }
    if (last == null || last.result() == null || last.candidate() == null) {
      inspector.report(Code.ATTEMPT_SUCCEEDED, folder, "the shard's latest attempt has no result");
      return Result.refused(inspector.found().diagnostics());
    }
    Recorded<AttemptManifest> attempt = attempts.getLast();
    Recorded<ShardWinner> winner =
        published.record() != null ? published.record() : claim(attempt.value(), last.candidate());
    Recorded<AttachmentList> attachments = inspector.attachments(last.candidate().value());
    Map<AbsolutePath, FileFacts> files =
        inspector.facts(plan.folder(), last.candidate().value(), attachments);
    Chain chain =
        new Chain(
            attempt,
            last.result(),
            last.candidate(),
            winner,
            last.rejects(),
            attachments,
            last.leftOut());
    // A data file that could not be read is no evidence against the winner.
    return inspector
        .found()
        .result(() -> chain)
        .then(_ -> WinnerJoin.verify(plan, shard, attempts, chain, files));
  }

  /** The shard join, on the records as they are now. */
  public Result<ShardSet> shards() {
    Inspector inspector = new Inspector(view);
    Recorded<RunManifest> run =
        inspector.required(RunManifest.FORMAT, new RelativePath(RunFolder.RUN));
    List<Recorded<ShardManifest>> shards =
        plan.plan().shards().stream()
            .flatMap(shard ->
                Stream.ofNullable(
                    inspector.required(
                        ShardManifest.FORMAT,
                        RunFolder.of(shard.shardId()).resolve(RunFolder.SHARD))))
            .toList();
    return inspector
        .found()
        .result(() -> requireNonNull(run))
        .then(manifest -> ShardJoin.join(plan, manifest, shards));
  }

  /** Whether a candidate's files are as it lists them, though it may be partial and never win. */
  public Result<CandidateOutputManifest> files(CandidateOutputManifest candidate) {
    Inspector inspector = new Inspector(view);
    new JoinRules(plan, inspector.found())
        .candidateFiles(candidate, inspector.facts(plan.folder(), candidate, null));
    return inspector.found().result(() -> candidate);
  }

  /** Its list of left-out records, if it refers to one. */
  public Result<Optional<LeftOut>> leftOut(
      CandidateOutputManifest candidate, AttachmentList attachments) {
    Inspector inspector = new Inspector(view);
    Recorded<LeftOut> list =
        AttemptFolder.leftOut(
            inspector,
            RunFolder.of(candidate.key().shardId(), candidate.attemptOrdinal()),
            candidate);
    if (list != null) {
      JoinRules rules = new JoinRules(plan, inspector.found());
      rules.filteredValues(list, attachments);
      rules.leftOut(
          CandidateOutputManifest.FORMAT.record(RunFolder.CANDIDATE, candidate).orElseThrow(),
          list,
          List.of());
    }
    return inspector.found().result(() -> Optional.ofNullable(list).map(Recorded::value));
  }

  /** Its list of attachments. */
  public Result<AttachmentList> attachments(CandidateOutputManifest candidate) {
    Inspector inspector = new Inspector(view);
    Recorded<AttachmentList> list = inspector.attachments(candidate);
    if (list != null) {
      new JoinRules(plan, inspector.found())
          .attachments(
              CandidateOutputManifest.FORMAT.record(RunFolder.CANDIDATE, candidate).orElseThrow(),
              list,
              inspector.facts(plan.folder(), candidate, list));
    }
    return inspector.found().result(() -> list == null ? AttachmentList.NONE : list.value());
  }

  /**
   * The winner record depends only on the verdict, so every process that publishes it writes the
   * same bytes.
   */
  private Recorded<ShardWinner> claim(
      AttemptManifest attempt, Recorded<CandidateOutputManifest> candidate) {
    AttemptKey key = attempt.key();
    ArtifactReference reference =
        new ArtifactReference(
            plan.folder().candidate(key.shardId(), key.attemptId()), candidate.digest());
    return ShardWinner.FORMAT
        .record(
            view.name(RunFolder.of(key.shardId()).resolve(RunFolder.WINNER)),
            new ShardWinner(key, attempt.attemptOrdinal(), reference, attempt.updatedAt()))
        .orElseThrow();
  }
}
