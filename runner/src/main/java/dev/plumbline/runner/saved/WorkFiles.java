package dev.plumbline.runner.saved;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.locking.python.Worker;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.saved.WorkFolder;
import dev.plumbline.wire.ListBatches;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Reads what the workers of one attempt have saved. A job deletes these files when its shard has
 * won.
 */
public record WorkFiles(WorkFolder work) {
  /**
   * As the workers have listed them. {@code worker} lists the batches of release 0.1.0, which wrote
   * no list.
   */
  public List<Segment> segments(Worker worker) throws RunnerException {
    List<Segment> segments = new ArrayList<>();
    List<AbsolutePath> unlisted = new ArrayList<>();
    for (Path folder : batchFolders()) {
      Path list = folder.resolve(WorkFolder.LIST);
      if (Reads.exists(list)) {
        segments.addAll(read(list));
      } else {
        unlisted.addAll(batchesIn(folder));
      }
    }
    if (!unlisted.isEmpty()) {
      segments.addAll(worker.ask(ListBatches.COMMAND, new ListBatches(unlisted)).segments());
    }
    return segments;
  }

  /** Leaves out each segment whose file is damaged or gone. Its records are then made again. */
  public List<Segment> intactSegments(Worker worker) throws RunnerException {
    ResultCache cache = new ResultCache(worker.host());
    List<Segment> listed = segments(worker);
    List<Boolean> areIntact =
        Parallel.map(
            listed,
            segment -> ReusedFiles.has(segment.file().path(), segment.file().sha256(), cache));
    return IntStream.range(0, listed.size()).filter(areIntact::get).mapToObj(listed::get).toList();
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

  /** A worker that is killed may leave half a line. */
  private static List<Segment> read(Path list) throws RunnerException {
    try {
      return new String(Reads.allBytes(list), UTF_8)
          .lines()
          .flatMap(line -> Json.bind(Segment.SHAPE, line.getBytes(UTF_8)).stream())
          .toList();
    } catch (NoSuchFileException _) {
      return List.of();
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.UNREADABLE, list, failure);
    }
  }

  private List<Path> batchFolders() throws RunnerException {
    return entries(root()).stream()
        .filter(Reads::isDirectory)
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
      return Reads.isDirectory(folder) ? Folders.list(folder) : List.of();
    } catch (NoSuchFileException _) {
      return List.of();
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.UNREADABLE, folder, failure);
    }
  }
}
