package dev.plumbline.state;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The scheduler's identifier for a job. */
public sealed interface Job {
  /** A job that is not an array, such as a merge. */
  record Single(long jobId) implements Job {
    @Override
    public String toString() {
      return Long.toString(jobId);
    }
  }

  /** One task of an array. */
  record ArrayTask(long arrayJobId, long arrayTaskId) implements Job {
    static final Shape<ArrayTask> SHAPE =
        Shapes.object(f ->
            new ArrayTask(
                f.key("array_job_id", Shapes.LONG_COUNT, ArrayTask::arrayJobId).required(),
                f.key("array_task_id", Shapes.LONG_INDEX, ArrayTask::arrayTaskId).required()));

    @Override
    public String toString() {
      return arrayJobId + "_" + arrayTaskId;
    }
  }
}
