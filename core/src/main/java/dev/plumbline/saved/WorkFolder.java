package dev.plumbline.saved;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;

/**
 * Where the workers of one attempt or preview keep their files. A worker knows only the paths that
 * it is given.
 */
public record WorkFolder(AbsolutePath root) {
  /** The start of the name of a worker's own folder. */
  public static final String WORKER = "worker-";

  /** In a worker's folder: its batches, and their list. */
  public static final String BATCHES = "parquet-files";

  /** One {@link Segment} on each line. A worker adds a line when the batch is on the disk. */
  public static final String LIST = "segments.jsonl";

  public static WorkFolder of(RunFolder run, RelativePath attempt) {
    return new WorkFolder(run.resolve(attempt.resolve(RunFolder.WORK)));
  }

  public AbsolutePath worker(int number) {
    return root.resolve(WORKER + number);
  }

  public AbsolutePath segmentList(int worker) {
    return worker(worker).resolve(BATCHES + "/" + LIST);
  }

  /** The copy of the shard's seed rows that the workers share. */
  public AbsolutePath seedRows() {
    return root.resolve("seed-rows");
  }
}
