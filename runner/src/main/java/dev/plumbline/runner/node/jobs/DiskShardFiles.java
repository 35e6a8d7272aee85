package dev.plumbline.runner.node.jobs;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.JobSecrets;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.workers.Assignment;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.saved.SavedTexts;
import dev.plumbline.runner.saved.WorkFiles;
import dev.plumbline.runner.store.Attachments;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.saved.WorkFolder;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.DataFile;
import dev.plumbline.wire.WrittenRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** An attempt's files on the disk. */
record DiskShardFiles(Host host, Attempt attempt) implements ShardFiles {
  @Override
  public Optional<Attempt.Product> link() throws AttemptStoppedException, RunnerException {
    return WholeShard.link(attempt);
  }

  /** Also checks the copies of the code that gave it. */
  @Override
  public Node builder() throws AttemptStoppedException, RunnerException {
    return unchanged(() -> {
      attempt.run().requireCode();
      return attempt.run().builder();
    });
  }

  @Override
  public List<AbsolutePath> wheels() throws AttemptStoppedException, RunnerException {
    List<ArtifactReference> wheels = unchanged(attempt.run()::wheels);
    return pinned(() -> PinnedFiles.intact(wheels, new ResultCache(host)));
  }

  @Override
  public WorkerMessages.Seed check(PlannedWork work) throws AttemptStoppedException {
    ResolvedPlan plan = work.plan();
    for (VariableName secret : JobSecrets.variables(plan)) {
      if (host.setting(secret.text()).isEmpty()) {
        throw new AttemptStoppedException(
            Failure.Cause.SETUP, "the variable `{}` is not set in the job", secret);
      }
    }
    List<ArtifactReference> reused =
        Stream.ofNullable(plan.reuse())
            .flatMap(reuse -> reuse.partsIn(attempt.shard().recordRange()).stream())
            .flatMap(part -> part.saved().copiedTo(plan.folder()).files().stream())
            .toList();
    return pinned(() -> {
      ResultCache cache = new ResultCache(host);
      WorkerMessages.Seed seed = PinnedFiles.seed(host, work);
      PinnedFiles.python(host, plan.client().runtime(), cache);
      var _ = PinnedFiles.intact(reused, cache);
      return seed;
    });
  }

  @Override
  public CompletableFuture<Result<Assignment.Earlier>> earlier() {
    return attempt.predecessors().isEmpty()
        ? CompletableFuture.completedFuture(Result.of(Assignment.Earlier.NONE))
        : inBackground(this::readEarlier);
  }

  @Override
  public CompletableFuture<Result<Texts>> texts(List<Segment> segments) {
    ResolvedPlan plan = attempt.run().plan();
    Path folder = Path.of(WorkFolder.of(plan.folder(), attempt.folder()).root().text());
    return inBackground(
        () -> SavedTexts.read(PythonWorker.of(host, plan), plan.keep(), segments, folder));
  }

  private static <T> CompletableFuture<Result<T>> inBackground(RunnerException.Work<T> work) {
    return CompletableFuture.supplyAsync(
        () -> RunnerException.catching("", work), Thread::startVirtualThread);
  }

  private Assignment.Earlier readEarlier() throws RunnerException {
    ResolvedPlan plan = attempt.run().plan();
    List<Segment> segments = new ArrayList<>();
    List<AbsolutePath> folders = new ArrayList<>();
    for (RelativePath earlier : attempt.predecessors()) {
      WorkFiles work = new WorkFiles(WorkFolder.of(plan.folder(), earlier));
      segments.addAll(work.intactSegments(PythonWorker.of(host, plan), JobLog::print).reversed());
      folders.addAll(0, work.workerFolders());
    }
    return new Assignment.Earlier(segments, folders);
  }

  @Override
  public Attempt.Product product(
      WrittenRows rows, List<String> pendingProcessors, List<Reject> rejects)
      throws RunnerException {
    Path file = Path.of(rows.file().text());
    return new Attempt.Product(
        List.of(
            new DataFile(
                attempt.inDataset(rows.file()),
                ResultCache.hash(file, Code.FILE_DIGEST),
                Reads.size(file),
                rows.rows())),
        rows.schema(),
        rejects,
        new AttachmentList(
            Attachments.in(file.resolveSibling(AttachmentList.FOLDER)), pendingProcessors));
  }

  @Override
  public void discard(AbsolutePath folder) {
    Folders.discard(Path.of(folder.text()));
  }

  /** An unreadable input does not count as changed: only this node may have lost its mount. */
  private static <T> T pinned(RunnerException.Work<T> check) throws AttemptStoppedException {
    try {
      return check.run();
    } catch (RunnerException exception) {
      throw new AttemptStoppedException(
          exception.code() == Code.INPUT_CHANGED
              ? Failure.Cause.PIN_CHANGED
              : exception.isTemporary() ? Failure.Cause.KILLED : Failure.Cause.SETUP,
          "{}",
          exception.reason());
    }
  }

  private static <T> T unchanged(RunnerException.Work<T> read)
      throws AttemptStoppedException, RunnerException {
    try {
      return read.run();
    } catch (RunnerException exception) {
      if (exception.code() == Code.INPUT_DIGEST) {
        throw new AttemptStoppedException(Failure.Cause.PIN_CHANGED, "{}", exception.reason());
      }
      throw exception;
    }
  }
}
