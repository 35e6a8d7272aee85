package dev.plumbline.plan;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.document.LazyList;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * How a run keeps within its site's limits on arrays and queued jobs.
 *
 * @param submitLimit the most jobs that may be queued at once, each array task counted
 * @param cpuPartition the partition for the small jobs that manage the run
 */
public record JobQueue(
    int arraySize, int submitLimit, Identifier cpuPartition, List<Array> arrays) {
  static final Shape<JobQueue> SHAPE = Shapes.object(JobQueue::declare);

  public JobQueue {
    arrays = LazyList.copyOf(arrays);
  }

  public static JobQueue of(int arraySize, int submitLimit, Identifier cpuPartition, int shards) {
    return new JobQueue(
        arraySize,
        submitLimit,
        cpuPartition,
        new LazyList<>(
            Math.ceilDiv(shards, arraySize),
            i -> new Array(i * arraySize, Math.min(arraySize, shards - i * arraySize))));
  }

  private static JobQueue declare(Fields<JobQueue> f) {
    return new JobQueue(
        f.key("array_size", Shapes.COUNT, JobQueue::arraySize)
            .doc("The most tasks in one array.")
            .required(),
        f.key("submit_limit", Shapes.COUNT, JobQueue::submitLimit)
            .doc("The most jobs queued at once.")
            .required(),
        f.key("cpu_partition", Identifier.SHAPE, JobQueue::cpuPartition)
            .doc("For small jobs without GPUs.")
            .required(),
        f.key("arrays", Shapes.list(Array.SHAPE), JobQueue::arrays).required());
  }

  /** The shards of one Slurm array, whose task 0 is {@code firstShard}. */
  public record Array(int firstShard, int shardCount) {
    static final Shape<Array> SHAPE =
        Shapes.object(f ->
            new Array(
                f.key("first_shard", Shapes.INDEX, Array::firstShard).required(),
                f.key("shard_count", Shapes.COUNT, Array::shardCount).required()));
  }
}
