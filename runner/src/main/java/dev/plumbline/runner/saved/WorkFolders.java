package dev.plumbline.runner.saved;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.journal.Account;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The folders in which a shard's attempts save their batches. */
public record WorkFolders(Run run, PlannedShard shard) {
  public static final String BATCHES = "parquet-files";

  /** The shard's attempts, newest first. */
  public List<RelativePath> attempts() throws RunnerException {
    RelativePath parent = RunFolder.of(shard.shardId()).resolve(RunFolder.ATTEMPTS);
    return run.records().list(parent).reversed().stream()
        .filter(name -> AttemptId.ordinalOf(name).isPresent())
        .map(parent::resolve)
        .toList();
  }

  public Path of(RelativePath attempt) {
    return Path.of(run.plan().folder().resolve(attempt.resolve(RunFolder.WORK)).text());
  }

  /** Release 0.1.0 wrote no account. */
  public boolean isOfFirstRelease(RelativePath attempt) {
    return !run.store().exists(attempt.resolve(Account.FILE));
  }

  public List<AbsolutePath> batches(RelativePath attempt) throws RunnerException {
    List<AbsolutePath> batches = new ArrayList<>();
    for (Path worker : entries(of(attempt))) {
      entries(worker.resolve(BATCHES)).stream()
          .map(Path::toString)
          .filter(path -> path.endsWith(".parquet"))
          .map(AbsolutePath::new)
          .forEach(batches::add);
    }
    return batches;
  }

  /** The workers' other files, by their names in a dataset. */
  Map<String, Path> otherFiles(RelativePath attempt) throws RunnerException {
    Map<String, Path> files = new TreeMap<>();
    for (Path worker :
        entries(of(attempt)).stream()
            .filter(each -> String.valueOf(each.getFileName()).startsWith("worker-"))
            .toList()) {
      try {
        Folders.walk(worker).stream()
            .filter(file -> !file.startsWith(worker.resolve(BATCHES)) && Reads.isRegularFile(file))
            .forEach(file -> files.put(worker.relativize(file).toString(), file));
      } catch (IOException failure) {
        throw RunnerException.unreadable(Code.UNREADABLE, worker, failure);
      }
    }
    return files;
  }

  /** A job deletes these folders when its shard has won. */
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
