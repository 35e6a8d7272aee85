package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** A merge's {@code status.json}. */
public record CollectionStatus(
    Identifier id,
    RunId runId,
    ArtifactReference plan,
    long revision,
    Timestamp updatedAt,
    State state,
    String stagingDirectory,
    @Nullable Job scheduler,
    @Nullable SchedulerObservation schedulerObservation,
    @Nullable ArtifactReference result,
    @Nullable Timestamp reconciliationDeadline)
    implements JournalStatus {

  /** The state of the merge. */
  public enum State {
    PREPARED,
    SUBMITTED,
    PENDING,
    RUNNING,
    ACCOUNTING_LAG,
    UNKNOWN,
    SUCCEEDED,
    FAILED
  }

  private static final Shape<State> STATE = Shapes.choice(State.values());
  public static final RecordFormat<CollectionStatus> FORMAT =
      new RecordFormat<>("merge status", CollectionStatus::declare, CollectionStatus::check);

  @Override
  public boolean isFinal() {
    return state == State.SUCCEEDED || state == State.FAILED;
  }

  /** The folder beside the destination in which the merge of this plan writes. */
  public static String stagingOf(Sha256 plan) {
    return ".dd-collection-" + plan.hex().substring(0, 32) + ".tmp";
  }

  private static CollectionStatus declare(Fields<CollectionStatus> f) {
    return new CollectionStatus(
        f.key("collection_id", Identifier.SHAPE, CollectionStatus::id).required(),
        f.key("run_id", RunId.SHAPE, CollectionStatus::runId).required(),
        f.key("collection_plan", ArtifactReference.SHAPE, CollectionStatus::plan).required(),
        f.key("revision", Shapes.LONG_COUNT, CollectionStatus::revision).required(),
        f.key("updated_at", Timestamp.SHAPE, CollectionStatus::updatedAt).required(),
        f.key("state", STATE, CollectionStatus::state).required(),
        f.key("staging_directory", Format.STRING, CollectionStatus::stagingDirectory).required(),
        f.key("scheduler", StateShapes.JOB, CollectionStatus::scheduler).orNull(),
        f.key(
                "scheduler_observation",
                SchedulerObservation.FORMAT.shape(),
                CollectionStatus::schedulerObservation)
            .orNull(),
        f.key("result", ArtifactReference.SHAPE, CollectionStatus::result).orNull(),
        f.key("reconciliation_deadline", Timestamp.SHAPE, CollectionStatus::reconciliationDeadline)
            .orNull());
  }

  private void check(Disagreements.About self) {
    self.setExactlyWhen(
        state == State.PREPARED,
        Code.JOURNAL,
        "reconciliation_deadline",
        reconciliationDeadline,
        state);
    self.setExactlyWhen(state == State.SUCCEEDED, Code.JOURNAL, "result", result, state);
    String staging = stagingOf(plan.sha256());
    self.equal(Code.JOURNAL, "staging_directory", stagingDirectory, "its plan's digest", staging);
    if (schedulerObservation != null) {
      schedulerObservation.check(self, "scheduler_observation/");
      self.equal(
          Code.OBSERVATION,
          "scheduler_observation/scheduler",
          schedulerObservation.scheduler(),
          "the merge",
          scheduler);
    }
  }
}
