package dev.plumbline.runner.clean;

import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.saved.WorkFiles;
import dev.plumbline.runner.saved.WorkFolders;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What one run that has ended no longer needs. A shard without a winner keeps all, since a retry or
 * a later run can use its rows.
 */
record RunLeftovers(Run run, RunSnapshot snapshot) {
  List<Leftover> find() throws RunnerException {
    List<Path> work = new ArrayList<>();
    List<Path> lost = new ArrayList<>();
    List<Integer> won = snapshot.shardsThatAre(ShardState.WON);
    for (int index : won) {
      PlannedShard shard = run.plan().shards().get(index);
      WorkFolders folders = new WorkFolders(run, shard);
      List<RelativePath> attempts = folders.attempts();
      for (RelativePath attempt : attempts) {
        work.addAll(
            needless(folders.work(attempt), folders.listsNoAttachments(attempts.getFirst())));
      }
      // Only a shard's latest attempt can win.
      for (RelativePath attempt : attempts.stream().skip(1).toList()) {
        AttemptId id = new AttemptId(run.plan().folder().resolve(attempt).lastPart());
        lost.add(
            Path.of(run.plan().folder().dataset(shard.shardId(), id, /* resumed= */ false).text()));
        lost.add(Path.of(shard.resumeWorkspace().path().resolve(id.text()).text()));
      }
    }
    Path copies = Path.of(run.plan().folder().root().text(), Reuse.FOLDER);
    String id = run.plan().runId().text();
    List<Leftover> found =
        List.of(
            new Leftover(Leftover.Kind.WORK_FOLDERS, id, present(work)),
            new Leftover(Leftover.Kind.LOST_ATTEMPTS, id, present(lost)),
            new Leftover(
                Leftover.Kind.REUSED_COPIES,
                id,
                present(won.size() == run.plan().shards().size() ? List.of(copies) : List.of())));
    if (found.stream().anyMatch(each -> !each.paths().isEmpty())) {
      // If a winner is damaged, the leftovers may be the last copy of its rows.
      Parallel.map(won, shard -> RunnerException.valueOrThrow(run.winner(ShardId.of(shard), null)));
    }
    return found;
  }

  /**
   * If the winner lists no attachments, a work folder has the only copy of dropped columns, images
   * and the files of processors.
   */
  private static List<Path> needless(WorkFiles work, boolean listsNoAttachments)
      throws RunnerException {
    return listsNoAttachments
        ? work.batches().stream().map(file -> Path.of(file.text())).toList()
        : List.of(work.root());
  }

  private static List<Path> present(List<Path> paths) {
    return paths.stream().filter(Reads::exists).toList();
  }
}
