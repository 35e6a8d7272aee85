package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** {@code attempt.json} or {@code verdict.json}: the state of one job's attempt at one shard. */
public record AttemptManifest(
    AttemptKey key,
    long attemptOrdinal,
    Timestamp createdAt,
    Timestamp updatedAt,
    ArtifactReference resolvedPlan,
    State state,
    Job.@Nullable ArrayTask scheduler,
    @Nullable ArtifactReference candidateOutput,
    @Nullable Ending terminalClassification) {

  /** In the order in which an attempt passes through them. */
  public enum State {
    CREATED,
    SUBMITTED,
    PENDING,
    RUNNING,
    SUCCEEDED,
    FAILED;

    public boolean isFinal() {
      return this == SUCCEEDED || this == FAILED;
    }
  }

  /** Why an attempt ended. */
  public enum Ending {
    SUCCEEDED,
    FAILED,
    CANCELLED,
    TIMED_OUT,
    NODE_FAILED,
    PREEMPTED,
    REQUEUED,
    OUT_OF_MEMORY,
    UNKNOWN
  }

  private static final Shape<State> STATE = Shapes.choice(State.values());
  private static final Shape<Ending> ENDING = Shapes.choice(Ending.values());
  public static final RecordFormat<AttemptManifest> FORMAT =
      new RecordFormat<>("attempt", AttemptManifest::declare, AttemptManifest::check);

  public AttemptManifest running(Timestamp now) {
    return next(now, State.RUNNING, null, null);
  }

  public AttemptManifest succeeded(Timestamp now, ArtifactReference candidate) {
    return next(now, State.SUCCEEDED, candidate, Ending.SUCCEEDED);
  }

  public AttemptManifest failed(Timestamp now, Ending ending) {
    return next(now, State.FAILED, candidateOutput, ending);
  }

  private AttemptManifest next(
      Timestamp now, State then, @Nullable ArtifactReference candidate, @Nullable Ending ending) {
    return new AttemptManifest(
        key,
        attemptOrdinal,
        createdAt,
        now.notBefore(updatedAt),
        resolvedPlan,
        then,
        scheduler,
        candidate,
        ending);
  }

  private static AttemptManifest declare(Fields<AttemptManifest> f) {
    return new AttemptManifest(
        AttemptKey.declare(f, AttemptManifest::key),
        f.key("attempt_ordinal", Shapes.LONG_COUNT, AttemptManifest::attemptOrdinal).required(),
        f.key("created_at", Timestamp.SHAPE, AttemptManifest::createdAt).required(),
        f.key("updated_at", Timestamp.SHAPE, AttemptManifest::updatedAt).required(),
        f.key("resolved_plan", ArtifactReference.SHAPE, AttemptManifest::resolvedPlan).required(),
        f.key("state", STATE, AttemptManifest::state).required(),
        f.key("scheduler", Job.ArrayTask.SHAPE, AttemptManifest::scheduler).orNull(),
        f.key("candidate_output", ArtifactReference.SHAPE, AttemptManifest::candidateOutput)
            .orNull(),
        f.key("terminal_classification", ENDING, AttemptManifest::terminalClassification).orNull());
  }

  private void check(Disagreements.About self) {
    self.notBefore(Code.ATTEMPT_TIMES, "updated_at", updatedAt, "it was created", createdAt);
    self.require(
        scheduler != null || state == State.CREATED,
        Code.ATTEMPT_SCHEDULER,
        "scheduler",
        scheduler,
        "set once the attempt is {}",
        state);
    boolean succeeded = state == State.SUCCEEDED;
    boolean endingFits =
        state.isFinal() == (terminalClassification != null)
            && succeeded == (terminalClassification == Ending.SUCCEEDED);
    String fitting = succeeded ? "succeeded" : state.isFinal() ? "a kind of failure" : "null";
    self.require(
        endingFits,
        Code.ATTEMPT_ENDING,
        "terminal_classification",
        terminalClassification,
        "{} when the state is {}",
        fitting,
        state);
    self.require(
        !succeeded || candidateOutput != null,
        Code.ATTEMPT_ENDING,
        "candidate_output",
        candidateOutput,
        "set when the state is succeeded");
  }
}
