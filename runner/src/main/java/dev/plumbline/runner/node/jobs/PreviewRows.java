package dev.plumbline.runner.node.jobs;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.journal.Account;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.preview.PreviewReply;
import dev.plumbline.preview.PreviewRequest;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.serving.Serving;
import dev.plumbline.runner.node.workers.Assignment;
import dev.plumbline.runner.node.workers.Generation;
import dev.plumbline.runner.protocol.ProgressLog;
import dev.plumbline.runner.store.PreviewFolder;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.WorkFolder;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.ShardOrder;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Makes the records of one preview, exactly as a shard would, but with one worker and with any
 * number of rejects.
 */
final class PreviewRows implements ProgressLog {
  private List<Account.Remade> remade = List.of();

  PreviewReply make(
      Host host,
      Machine machine,
      Serving serving,
      PlannedWork work,
      PreviewFolder.Request request,
      Generation.Pulse pulse)
      throws AttemptStoppedException, RunnerException {
    PreviewRequest asked = request.read();
    RecordRange records = new RecordRange(0, asked.records());
    Workload workload = Workload.ofPreview(work.plan(), records);
    WorkFolder folder = new WorkFolder(request.resolve(RunFolder.WORK));
    try (Generation generation =
        machine.generation(work, workload, asked.preparation(), this, serving)) {
      ShardOrder shard =
          new WorkerMessages(work)
              .shard(
                  records,
                  PinnedFiles.seed(host, work),
                  folder,
                  serving.ports(),
                  /* listsAnswers= */ true);
      Generation.Result result =
          generation.run(
              new Assignment(shard, folder, Assignment.Earlier.NONE, request.resolve("rows")),
              Texts.inMemory(),
              pulse);
      FromWorker.Finished reply = result.reply();
      return new PreviewReply(
          null,
          reply.rows() == null ? null : reply.rows().file(),
          result.finish().rejects(),
          reply.filtered(),
          result.finish().outcome().duplicates(),
          remade,
          reply.answers(),
          reply.pendingProcessors());
    }
  }

  @Override
  public Timestamp now() {
    return new Timestamp(Instant.now());
  }

  @Override
  public void account(Account account) {
    remade = account.remade();
  }

  @Override
  public void report(
      long kept,
      long rows,
      Map<String, Long> filtered,
      long tokens,
      boolean isStalled,
      boolean hasNewColumns) {}

  @Override
  public void exhausted(List<Reject> records) {}
}
