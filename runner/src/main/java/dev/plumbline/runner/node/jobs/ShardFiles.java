package dev.plumbline.runner.node.jobs;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Reject;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.workers.Assignment;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.wire.WrittenRows;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The files that an attempt reads and writes, other than its records. Each is checked against its
 * pin.
 */
public interface ShardFiles {
  /** Empty unless the shard is exactly one of an earlier run's, and so needs no worker. */
  Optional<Attempt.Product> link() throws AttemptStoppedException, RunnerException;

  Node builder() throws AttemptStoppedException, RunnerException;

  List<AbsolutePath> wheels() throws AttemptStoppedException, RunnerException;

  /** Checks all other inputs. */
  WorkerMessages.Seed check(PlannedWork work) throws AttemptStoppedException;

  /** Checks the earlier attempts' batches in the background, since they may be many gigabytes. */
  CompletableFuture<Result<Assignment.Earlier>> earlier();

  /** Reads what {@code keep.unique} compares of these segments, also in the background. */
  CompletableFuture<Result<Texts>> texts(List<Segment> segments);

  Attempt.Product product(WrittenRows rows, List<String> pendingProcessors, List<Reject> rejects)
      throws RunnerException;

  void discard(AbsolutePath folder);
}
