package dev.plumbline.state;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;

/** {@code scheduler.json}: the latest state that the scheduler reported for a job. */
public record SchedulerObservation(
    Job scheduler, Timestamp observedAt, State state, @Nullable Timestamp reconciliationDeadline) {
  /** The scheduler states that a run distinguishes. */
  public enum State {
    PENDING,
    RUNNING,
    REQUEUED,
    PREEMPTED,
    /** Out of the queue, and not yet in accounting. */
    ACCOUNTING_LAG,
    UNKNOWN,
    COMPLETED,
    FAILED,
    CANCELLED,
    TIMED_OUT,
    NODE_FAILED,
    OUT_OF_MEMORY;

    public boolean isFailure() {
      return EnumSet.range(FAILED, OUT_OF_MEMORY).contains(this);
    }
  }

  private static final Shape<State> STATE = Shapes.choice(State.values());
  public static final RecordFormat<SchedulerObservation> FORMAT =
      new RecordFormat<>(
          "observation", SchedulerObservation::declare, (value, self) -> value.check(self, ""));

  private static SchedulerObservation declare(Fields<SchedulerObservation> f) {
    return new SchedulerObservation(
        f.key("scheduler", StateShapes.JOB, SchedulerObservation::scheduler).required(),
        f.key("observed_at", Timestamp.SHAPE, SchedulerObservation::observedAt).required(),
        f.key("state", STATE, SchedulerObservation::state).required(),
        f.key(
                "reconciliation_deadline",
                Timestamp.SHAPE,
                SchedulerObservation::reconciliationDeadline)
            .orNull());
  }

  /** {@code prefix} is the path to this observation in the record that contains it. */
  void check(Disagreements.About record, String prefix) {
    String field = prefix + "reconciliation_deadline";
    if (state != State.PREEMPTED) {
      record.setExactlyWhen(
          state == State.ACCOUNTING_LAG, Code.OBSERVATION, field, reconciliationDeadline, state);
    }
    if (reconciliationDeadline != null) {
      record.notBefore(
          Code.OBSERVATION, field, reconciliationDeadline, "the job was observed", observedAt);
    }
  }
}
