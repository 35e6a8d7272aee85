package dev.plumbline.joins;

import static dev.plumbline.joins.PlanRules.PLAN;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.ShardWinner;

/**
 * The result that an attempt has committed. It is checked both before and after the attempt wins.
 */
final class Commit {
  private static final String ATTEMPT = "the attempt";

  private final StoredPlan plan;
  private final Recorded<AttemptManifest> attempt;
  private final Recorded<ClientResult> result;
  private final Recorded<CandidateOutputManifest> candidate;
  private final Sha256 candidateDigest;

  Commit(
      StoredPlan plan,
      Recorded<AttemptManifest> attempt,
      Recorded<ClientResult> result,
      Recorded<CandidateOutputManifest> candidate) {
    this.plan = plan;
    this.attempt = attempt;
    this.result = result;
    this.candidate = candidate;
    this.candidateDigest = candidate.digest();
  }

  /** Checks the rules that apply as soon as the attempt refers to its candidate. */
  void check(Disagreements found) {
    ArtifactReference reference = attempt.value().candidateOutput();
    if (reference != null) {
      checkCandidateDigest(found.about(attempt), "candidate_output", reference);
    }
    checkResult(found.about(result));
    checkCandidate(found.about(candidate));
  }

  /** Checks the additional rules that apply once there is a winner. */
  void checkWon(Recorded<ShardWinner> winner, Disagreements found) {
    found
        .about(result)
        .equal(
            Code.RESULT_COMPLETE,
            "outcome",
            result.value().outcome(),
            "a winner's",
            ClientResult.Outcome.COMPLETE);
    found
        .about(candidate)
        .equal(
            Code.RESULT_COMPLETE,
            "outcome",
            candidate.value().outcome(),
            "a winner's",
            CandidateOutputManifest.Outcome.COMPLETE);
    found
        .about(attempt)
        .notBefore(
            Code.CHRONOLOGY,
            "updated_at",
            attempt.value().updatedAt(),
            "the client completed",
            result.value().completedAt());
    checkCandidateDigest(
        found.about(winner), "candidate_manifest", winner.value().candidateManifest());
  }

  private void checkResult(Disagreements.About record) {
    ClientResult client = result.value();
    AttemptKey key = attempt.value().key();
    PlanRules.sameAttempt(plan, attempt.value().key(), client.key(), record);
    requested(record, client.requestedRecords());
    record.equal(
        Code.RESUME_MODE,
        "requested_resume_mode",
        client.requestedResumeMode(),
        PLAN,
        plan.plan().invocation().authored().resume());
    record.notBefore(
        Code.CHRONOLOGY,
        "completed_at",
        client.completedAt(),
        "the candidate was created",
        candidate.value().createdAt());
    if (client.datasetPath() != null) {
      dataset(record, client.datasetPath());
    }
    ArtifactReference reference = client.candidateOutputManifest();
    if (reference != null) {
      record.equal(
          Code.CANDIDATE_PATH,
          "candidate_output_manifest/path",
          reference.path(),
          ATTEMPT,
          plan.folder().candidate(key.shardId(), key.attemptId()));
      checkCandidateDigest(record, "candidate_output_manifest", reference);
    }
  }

  private void checkCandidate(Disagreements.About record) {
    CandidateOutputManifest manifest = candidate.value();
    PlanRules.sameAttempt(plan, attempt.value().key(), manifest.key(), record);
    record.equal(
        Code.SAME_ATTEMPT,
        "attempt_ordinal",
        manifest.attemptOrdinal(),
        ATTEMPT,
        attempt.value().attemptOrdinal());
    requested(record, manifest.requestedRecords());
    record.equal(
        Code.ACTUAL_COUNT,
        "actual_records",
        manifest.actualRecords(),
        "the client result",
        result.value().actualRecords());
    record.equal(
        Code.ACTUAL_COUNT,
        "rejects/count",
        manifest.rejectedRecords(),
        "the client result",
        requireNonNullElse(result.value().rejectedRecords(), 0L));
    record.equal(
        Code.ACTUAL_COUNT,
        "left_out",
        manifest.leftOutRecords(),
        "the client result",
        result.value().leftOutRecords());
    dataset(record, manifest.datasetPath());
    record.hashes(
        Code.PROVENANCE,
        "provenance_digest",
        manifest.provenanceDigest(),
        RunFolder.PLAN,
        plan.digest());
    record.notBefore(
        Code.CHRONOLOGY,
        "created_at",
        manifest.createdAt(),
        "the attempt was created",
        attempt.value().createdAt());
    for (int i = 0; i < manifest.files().size(); i++) {
      DataFile file = manifest.files().get(i);
      record.require(
          file.isParquet(),
          Code.FILE_FORMAT,
          "files/" + i + "/relative_path",
          file.relativePath(),
          "a name that ends in `.parquet`");
      record.require(
          file.byteSize() > 0 || file.recordCount() == 0,
          Code.FILE_BYTES,
          "files/" + i + "/byte_size",
          file.byteSize(),
          "above 0 in a file that has rows");
      // Attempts that resume share a folder, and a superseded attempt may still be writing its
      // part.
      String top = file.relativePath().text().split("/", 2)[0];
      record.require(
          AttemptId.ordinalOf(top).isEmpty()
              || top.equals(attempt.value().key().attemptId().text()),
          Code.DATASET_PATH,
          "files/" + i + "/relative_path",
          file.relativePath(),
          "outside the folders of other attempts");
    }
  }

  private void requested(Disagreements.About record, long records) {
    plan.plan()
        .shard(attempt.value().key().shardId())
        .ifPresent(shard ->
            record.equal(
                Code.REQUESTED_COUNT,
                "requested_records",
                records,
                "the planned shard",
                shard.recordRange().length()));
  }

  private void dataset(Disagreements.About record, AbsolutePath path) {
    AttemptKey key = attempt.value().key();
    boolean resumed = result.value().resumed();
    record.equal(
        Code.DATASET_PATH,
        "dataset_path",
        path,
        resumed ? "a resumed attempt" : ATTEMPT,
        plan.folder().dataset(key.shardId(), key.attemptId(), resumed));
  }

  private void checkCandidateDigest(
      Disagreements.About record, String field, ArtifactReference reference) {
    record.hashes(
        Code.CANDIDATE_DIGEST,
        field + "/sha256",
        reference.sha256(),
        candidate.source().name(),
        candidateDigest);
  }
}
