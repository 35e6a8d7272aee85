package dev.plumbline.state;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code client-result.json}: the result that the client reports when it ends. */
public record ClientResult(
    AttemptKey key,
    Timestamp completedAt,
    Outcome outcome,
    long requestedRecords,
    @Nullable Long actualRecords,
    @Nullable AbsolutePath datasetPath,
    @Nullable ArtifactReference candidateOutputManifest,
    @Nullable Boolean earlyShutdown,
    ResumeMode requestedResumeMode,
    @Nullable ResumeMode effectiveResumeMode,
    @Nullable Identifier errorCode,
    @Nullable String redactedMessage,
    @Nullable Long rejectedRecords,
    long leftOutRecords) {

  /** How much of the shard the client made. */
  public enum Outcome {
    COMPLETE,
    PARTIAL,
    FAILED
  }

  private static final Shape<Outcome> OUTCOME = Shapes.choice(Outcome.values());
  public static final RecordFormat<ClientResult> FORMAT =
      new RecordFormat<>("client result", ClientResult::declare, ClientResult::check);

  private static ClientResult declare(Fields<ClientResult> f) {
    return new ClientResult(
        AttemptKey.declare(f, ClientResult::key),
        f.key("completed_at", Timestamp.SHAPE, ClientResult::completedAt).required(),
        f.key("outcome", OUTCOME, ClientResult::outcome).required(),
        f.key("requested_records", Shapes.LONG_COUNT, ClientResult::requestedRecords).required(),
        f.key("actual_records", Shapes.LONG_INDEX, ClientResult::actualRecords).orNull(),
        f.key("dataset_path", AbsolutePath.SHAPE, ClientResult::datasetPath).orNull(),
        f.key(
                "candidate_output_manifest",
                ArtifactReference.SHAPE,
                ClientResult::candidateOutputManifest)
            .orNull(),
        f.key("early_shutdown", Shapes.BOOLEAN, ClientResult::earlyShutdown).orNull(),
        f.key("requested_resume_mode", ResumeMode.SHAPE, ClientResult::requestedResumeMode)
            .required(),
        f.key("effective_resume_mode", ResumeMode.DECIDED, ClientResult::effectiveResumeMode)
            .orNull(),
        f.key("error_code", Identifier.SHAPE, ClientResult::errorCode).orNull(),
        f.key("redacted_message", StateShapes.NOTE, ClientResult::redactedMessage).orNull(),
        f.key("rejected_records", Shapes.LONG_COUNT, ClientResult::rejectedRecords).orOmit(),
        f.key("left_out_records", Shapes.LONG_COUNT, ClientResult::leftOutRecords).omitIf(0L));
  }

  public boolean resumed() {
    return effectiveResumeMode == ResumeMode.ALWAYS;
  }

  private void check(Disagreements.About self) {
    self.require(
        !resumed() || requestedResumeMode != ResumeMode.NEVER,
        Code.RESULT_RESUME,
        "effective_resume_mode",
        effectiveResumeMode,
        "never when that was requested");
    boolean failed = outcome == Outcome.FAILED;
    isSet(self, "error_code", errorCode, failed);
    isSet(self, "candidate_output_manifest", candidateOutputManifest, !failed);
    if (actualRecords != null) {
      counts(self, actualRecords);
    }
    if (!failed) {
      isSet(self, "redacted_message", redactedMessage, false);
      isSet(self, "actual_records", actualRecords, true);
      isSet(self, "dataset_path", datasetPath, true);
      isSet(self, "early_shutdown", earlyShutdown, true);
      isSet(self, "effective_resume_mode", effectiveResumeMode, true);
      paths(self);
    }
    self.require(
        outcome != Outcome.COMPLETE || !Objects.equals(earlyShutdown, true),
        Code.RESULT_OUTCOME,
        "early_shutdown",
        earlyShutdown,
        "false when the outcome is complete");
  }

  private void isSet(
      Disagreements.About self, String field, @Nullable Object value, boolean wanted) {
    self.setExactlyWhen(wanted, Code.RESULT_OUTCOME, field, value, outcome);
  }

  private void counts(Disagreements.About self, long actual) {
    long expected = requestedRecords - requireNonNullElse(rejectedRecords, 0L) - leftOutRecords;
    boolean fits =
        switch (outcome) {
          case COMPLETE -> actual == expected;
          case PARTIAL -> actual < expected;
          case FAILED -> actual <= expected;
        };
    if (!fits) {
      self.report(
          Code.RESULT_OUTCOME,
          "outcome",
          "is {}, but it has {} of {} records",
          outcome,
          actual,
          expected);
    }
  }

  /** The workspace is not known here, so only the ends of the paths can be compared. */
  private void paths(Disagreements.About self) {
    RunFolder end = new RunFolder(new AbsolutePath("/runs/" + key.runId()));
    if (candidateOutputManifest != null) {
      endsWith(
          self,
          "candidate_output_manifest/path",
          candidateOutputManifest.path(),
          end.candidate(key.shardId(), key.attemptId()));
    }
    if (datasetPath != null && effectiveResumeMode != null) {
      endsWith(
          self,
          "dataset_path",
          datasetPath,
          end.dataset(key.shardId(), key.attemptId(), resumed()));
    }
  }

  private static void endsWith(
      Disagreements.About self, String field, AbsolutePath path, AbsolutePath end) {
    self.require(
        path.text().endsWith(end.text()),
        Code.RESULT_PATHS,
        field,
        path,
        "a path that ends in {}",
        end);
  }
}
