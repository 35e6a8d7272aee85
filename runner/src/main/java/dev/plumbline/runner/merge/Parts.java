package dev.plumbline.runner.merge;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Output;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.saved.VerifiedOutput;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.wire.Merge;
import dev.plumbline.wire.WorkerCommand;
import dev.plumbline.wire.WrittenRows;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes the rows of some files, in their order, as a dataset's files. */
record Parts(Host host, Run run) {
  private static final Duration DEADLINE = Duration.ofDays(1);

  /** A Parquet file, with its name in messages. */
  record Input(Path file, String name, long rows) {
    static List<Input> of(WrittenRows written, String name) {
      return List.of(new Input(Path.of(written.file().text()), name, written.rows()));
    }

    Merge.Input forWorker() {
      return new Merge.Input(file.toString(), name);
    }

    static List<Input> of(List<VerifiedOutput> shards) {
      return shards.stream()
          .map(VerifiedOutput::candidate)
          .flatMap(shard ->
              shard.files().stream()
                  .filter(file -> file.recordCount() > 0)
                  .map(file ->
                      new Input(
                          Path.of(shard.datasetPath().text(), file.relativePath().text()),
                          shard.key().shardId().text(),
                          file.recordCount())))
          .toList();
    }
  }

  /**
   * Rejects and processors may leave fewer rows than the plan has files, and readers refuse an
   * empty file.
   */
  int countFor(long rows) {
    return Math.clamp(rows, 1, run.plan().destination().partitions());
  }

  List<DataFile> write(List<Input> inputs, Path folder) throws RunnerException {
    return write(inputs, folder, CollectionResult.UNSPLIT);
  }

  /** The files' names start with {@code prefix}. */
  List<DataFile> write(List<Input> inputs, Path folder, String prefix) throws RunnerException {
    long expected = inputs.stream().mapToLong(Input::rows).sum();
    int count = countFor(expected);
    try {
      Optional<RowGroups> alike =
          run.plan().destination().format() == Output.FileFormat.PARQUET
                  && seedFolderToHide() == null
              ? RowGroups.of(inputs.stream().map(Input::file).toList(), count)
              : Optional.empty();
      List<DataFile> parts =
          alike.isPresent()
              ? alike.get().write(folder, prefix, count)
              : decoding(inputs, count, folder, prefix);
      if (parts.stream().mapToLong(DataFile::recordCount).sum() != expected) {
        throw RunnerException.of(
                Code.MERGE_REFUSED, "the merged files do not have the shards' {} rows", expected)
            .help("please report this as a bug");
      }
      return parts;
    } catch (IOException failure) {
      throw RunnerException.unwritable(folder, failure);
    }
  }

  /** A seed that is a folder of documents has its path in each row, which a hub folder must not. */
  private @Nullable AbsolutePath seedFolderToHide() throws RunnerException {
    if (run.plan().destination().layout() != Output.Layout.HUB) {
      return null;
    }
    Run first =
        EarlierRun.allOf(host, run.plan()).stream().map(EarlierRun::run).findFirst().orElse(run);
    PlannedWork work = PlannedWork.of(first.plan(), first.builder());
    return work.seed().filter(_ -> work.builder().seedIsFolder()).orElse(null);
  }

  /** Writes the files with pyarrow, which can unify schemas, split a row group and write JSON. */
  private List<DataFile> decoding(List<Input> inputs, int count, Path folder, String prefix)
      throws RunnerException, IOException {
    Merge request =
        new Merge(
            inputs.stream().map(Input::forWorker).toList(),
            run.plan().destination().format(),
            seedFolderToHide(),
            count,
            folder.toString(),
            prefix);
    Merge.Reply reply =
        call(Merge.COMMAND, request)
            .orElseThrow(fault ->
                RunnerException.of(Code.MERGE_REFUSED, "{}", fault.message())
                    .help(
                        "give the column one type in the builder; the shards' own files are whole"));
    List<DataFile> parts = new ArrayList<>();
    for (Merge.Part part : reply.parts()) {
      Path file = folder.resolve(part.name().text());
      parts.add(
          new DataFile(
              part.name(),
              ResultCache.hash(file, Code.MERGE_OUTPUT),
              Reads.patiently(() -> Files.size(file)),
              part.rows()));
    }
    return parts;
  }

  /**
   * A worker that gives no answer was stopped by a full disk or a signal, so a retry may succeed.
   */
  <Q, R> PythonWorker.Answer<R> call(WorkerCommand<Q, R> command, Q request)
      throws RunnerException {
    return PythonWorker.of(host, run.plan())
        .call(
            command,
            request,
            DEADLINE,
            lastLine ->
                RunnerException.of(Code.UNAVAILABLE, "the merge's worker has stopped: {}", lastLine)
                    .help("check your quota and your memory, and merge again"));
  }

  /** Publishes with one rename, which can replace an empty folder but nothing else. */
  static void publish(Path staging, Path destination) throws RunnerException {
    try {
      AtomicFile.syncFolder(staging);
      Files.move(staging, destination, StandardCopyOption.ATOMIC_MOVE);
      AtomicFile.syncFolder(requireNonNull(destination.getParent()));
    } catch (IOException failure) {
      requireFree(destination);
      throw unwritable(destination, failure);
    }
  }

  /**
   * A full disk may be temporary, so the merge is retried. A missing permission must be fixed by
   * the user.
   */
  static RunnerException unwritable(Path destination, IOException failure) {
    boolean needsUserAction =
        failure instanceof AccessDeniedException
            || failure instanceof FileAlreadyExistsException
            || Sources.reason(failure).matches("(?i).*(read-only|not a directory|not permitted).*");
    return needsUserAction
        ? RunnerException.of(
                Code.MERGE_REFUSED,
                "`{}` cannot be written: {}",
                destination,
                Sources.reason(failure))
            .help("make its folder writable, and merge again; the shards' rows are safe")
        : RunnerException.unwritable(destination, failure);
  }

  static void requireFree(Path destination) throws RunnerException {
    if (isTaken(destination)) {
      throw RunnerException.of(
              Code.MERGE_REFUSED, "`{}` is not empty, and a merge replaces nothing", destination)
          .help("move it away, and merge again");
    }
  }

  private static boolean isTaken(Path destination) throws RunnerException {
    try {
      return Reads.exists(destination)
          && !(Reads.isDirectory(destination) && Folders.list(destination).isEmpty());
    } catch (IOException failure) {
      throw unwritable(destination, failure);
    }
  }

  /** Resolves links, so that a link to a folder is not replaced. */
  static Path real(Path destination) {
    try {
      return Reads.realPath(destination);
    } catch (IOException _) {
      return destination;
    }
  }
}
