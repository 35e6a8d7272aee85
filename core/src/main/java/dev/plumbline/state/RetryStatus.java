package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** A retry's {@code status.json}. */
public record RetryStatus(
    Identifier id,
    RunId runId,
    ArtifactReference plan,
    long revision,
    Timestamp updatedAt,
    State state,
    @Nullable Long arrayJobId,
    @Nullable Timestamp reconciliationDeadline)
    implements JournalStatus {

  /** The state of the submission. */
  public enum State {
    /**
     * The scheduler may or may not have the job. After the deadline, the job is assumed not to
     * exist.
     */
    PREPARED,
    SUBMITTED,
    /** The attempts are written. */
    COMPLETED,
    FAILED
  }

  private static final Shape<State> STATE = Shapes.choice(State.values());
  public static final RecordFormat<RetryStatus> FORMAT =
      new RecordFormat<>("retry status", RetryStatus::declare, RetryStatus::check);

  @Override
  public boolean isFinal() {
    return state == State.COMPLETED || state == State.FAILED;
  }

  private static RetryStatus declare(Fields<RetryStatus> f) {
    return new RetryStatus(
        f.key("retry_id", Identifier.SHAPE, RetryStatus::id).required(),
        f.key("run_id", RunId.SHAPE, RetryStatus::runId).required(),
        f.key("retry_plan", ArtifactReference.SHAPE, RetryStatus::plan).required(),
        f.key("revision", Shapes.LONG_COUNT, RetryStatus::revision).required(),
        f.key("updated_at", Timestamp.SHAPE, RetryStatus::updatedAt).required(),
        f.key("state", STATE, RetryStatus::state).required(),
        f.key("array_job_id", Shapes.LONG_COUNT, RetryStatus::arrayJobId).orNull(),
        f.key("reconciliation_deadline", Timestamp.SHAPE, RetryStatus::reconciliationDeadline)
            .orNull());
  }

  private void check(Disagreements.About self) {
    self.setExactlyWhen(
        state == State.PREPARED,
        Code.JOURNAL,
        "reconciliation_deadline",
        reconciliationDeadline,
        state);
    if (state != State.FAILED) {
      self.setExactlyWhen(state != State.PREPARED, Code.JOURNAL, "array_job_id", arrayJobId, state);
    }
  }
}
