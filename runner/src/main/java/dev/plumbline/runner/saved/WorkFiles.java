package dev.plumbline.runner.saved;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.saved.WorkFolder;
import dev.plumbline.text.Words;
import dev.plumbline.wire.ListBatches;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Reads what the workers of one attempt have saved. A job deletes these files when its shard has
 * won.
 */
public record WorkFiles(WorkFolder work) {
  /**
   * As the workers have listed them. {@code worker} lists the batches of release 0.1.0, which wrote
   * no list.
   */
  public List<Segment> segments(PythonWorker worker) throws RunnerException {
    List<Segment> segments = new ArrayList<>();
    List<AbsolutePath> unlisted = new ArrayList<>();
    for (Path folder : batchFolders()) {
      Optional<List<Segment>> listed = read(folder.resolve(WorkFolder.LIST));
      listed.ifPresent(segments::addAll);
      unlisted.addAll(listed.isEmpty() ? batchesIn(folder) : List.of());
    }
    if (!unlisted.isEmpty()) {
      segments.add(
          requireNonNull(
              worker.follow(ListBatches.COMMAND, new ListBatches(unlisted), _ -> {}).reply()));
    }
    return segments.stream().filter(segment -> !segment.files().isEmpty()).toList();
  }

  /**
   * Leaves out each segment with a damaged or lost file, and tells {@code log} why. Its records are
   * then made again.
   */
  public List<Segment> intactSegments(PythonWorker worker, Consumer<String> log)
      throws RunnerException {
    return Parallel.map(
            segments(worker),
            segment ->
                Optional.of(segment)
                    .filter(_ -> segment.files().stream().allMatch(file -> isIntact(file, log))))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  private static boolean isIntact(ArtifactReference file, Consumer<String> log) {
    String damage;
    try {
      if (ResultCache.hash(Path.of(file.path().text()), Code.UNREADABLE).equals(file.sha256())) {
        return true;
      }
      damage = Words.fill("`{}` has changed", file.path());
    } catch (RunnerException unreadable) {
      damage = unreadable.reason();
    }
    log.accept(damage + ", so its rows are not used");
    return false;
  }

  public List<AbsolutePath> batches() throws RunnerException {
    List<AbsolutePath> batches = new ArrayList<>();
    for (Path folder : batchFolders()) {
      batches.addAll(batchesIn(folder));
    }
    return batches;
  }

  public List<AbsolutePath> workerFolders() throws RunnerException {
    return entries(root()).stream()
        .map(folder -> new AbsolutePath(folder.toString()))
        .filter(folder -> folder.lastPart().startsWith(WorkFolder.WORKER))
        .toList();
  }

  /** The workers' files that are no batches, by their names in a dataset. */
  Map<String, Path> otherFiles() throws RunnerException {
    Map<String, Path> files = new TreeMap<>();
    for (AbsolutePath folder : workerFolders()) {
      Path worker = Path.of(folder.text());
      try {
        Folders.walk(worker).stream()
            .filter(file ->
                !file.startsWith(worker.resolve(WorkFolder.BATCHES)) && Reads.isRegularFile(file))
            .forEach(file -> files.put(worker.relativize(file).toString(), file));
      } catch (IOException failure) {
        throw RunnerException.unreadable(Code.UNREADABLE, worker, failure);
      }
    }
    return files;
  }

  public Path root() {
    return Path.of(work.root().text());
  }

  /** Empty if there is no list. A worker that is killed may leave half a line. */
  private static Optional<List<Segment>> read(Path list) throws RunnerException {
    try {
      return Optional.of(
          new String(Reads.allBytes(list), UTF_8)
              .lines()
              .flatMap(line -> Json.bind(Segment.SHAPE, line.getBytes(UTF_8)).stream())
              .toList());
    } catch (NoSuchFileException _) {
      return Optional.empty();
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.UNREADABLE, list, failure);
    }
  }

  private List<Path> batchFolders() throws RunnerException {
    return entries(root()).stream()
        .filter(entry -> !Reads.isRegularFile(entry))
        .map(folder -> folder.resolve(WorkFolder.BATCHES))
        .toList();
  }

  private static List<AbsolutePath> batchesIn(Path folder) throws RunnerException {
    return entries(folder).stream()
        .map(Path::toString)
        .filter(path -> path.endsWith(".parquet"))
        .map(AbsolutePath::new)
        .toList();
  }

  private static List<Path> entries(Path folder) throws RunnerException {
    try {
      return Folders.list(folder);
    } catch (NoSuchFileException _) {
      return List.of();
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.UNREADABLE, folder, failure);
    }
  }
}
