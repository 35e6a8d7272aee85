package dev.plumbline.resolve;

import dev.plumbline.config.ArrayTasks;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.LazyList;
import dev.plumbline.plan.InputPartition;
import dev.plumbline.plan.PlannedShard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits the records into shards. */
public final class Shards {
  private Shards() {}

  public static RecordRange range(long records, ArrayTasks tasks, int index) {
    return new RecordRange(start(records, tasks, index), start(records, tasks, index + 1));
  }

  private static long start(long records, ArrayTasks tasks, int index) {
    if (index == tasks.count()) {
      return records;
    }
    long spread = tasks.split() == ArrayTasks.Split.EVEN ? records % tasks.count() : 0;
    return records / tasks.count() * index + Math.min(index, spread);
  }

  /**
   * Each shard is computed on demand, so a plan's size in memory does not grow with the number of
   * shards.
   */
  static List<PlannedShard> of(
      long records, ArrayTasks tasks, int arraySize, @Nullable AbsolutePath seed, RunFolder run) {
    return new LazyList<>(
        tasks.count(),
        index -> {
          ShardId id = ShardId.of(index);
          RecordRange range = range(records, tasks, index);
          ArtifactReference partition =
              seed == null
                  ? null
                  : new ArtifactReference(run.inputPartition(id), digest(range, seed));
          return new PlannedShard(
              id, index, index % arraySize, range, run.resumeWorkspace(id), partition);
        });
  }

  private static Sha256 digest(RecordRange range, AbsolutePath seed) {
    return Sha256.of(Canonical.PRETTY, InputPartition.SHAPE.write(new InputPartition(range, seed)));
  }
}
