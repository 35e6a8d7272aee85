package dev.plumbline.runner.service;

import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.UnpinnedFiles;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.resolve.Pinning;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.saved.WorkFolders;
import dev.plumbline.runner.system.FileChanges;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptManifest;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Finds the unpinned files of servers and tools that have changed since a run ended. Its own
 * programs may have written them before.
 */
final class ChangedFiles {
  private ChangedFiles() {}

  static List<String> since(Run run, RunFiles.Contents files, Options options)
      throws RunnerException {
    List<Path> candidates =
        UnpinnedFiles.of(files.authored(), files.lock(), options).stream()
            .filter(file -> !Pinning.isSystemFile(file.key()))
            // A tool may search a folder. A server's folder is for its own work.
            .filter(file ->
                file.isOfServer()
                    ? Reads.isRegularFile(Path.of(file.key()))
                    : Reads.exists(Path.of(file.key())))
            .map(file -> Path.of(file.key()))
            .toList();
    if (candidates.isEmpty()) {
      return List.of();
    }
    Instant end = endOf(run);
    return candidates.stream()
        .filter(path -> !FileChanges.isUntouchedSince(path, end))
        .map(Path::toString)
        .toList();
  }

  private static Instant endOf(Run run) throws RunnerException {
    List<Instant> times = new ArrayList<>(List.of(run.manifest().createdAt().instant()));
    for (PlannedShard shard : run.plan().shards()) {
      for (RelativePath attempt : new WorkFolders(run, shard).attempts()) {
        run.records()
            .value(AttemptManifest.FORMAT, attempt.resolve(RunFolder.VERDICT))
            .ifPresent(verdict -> times.add(verdict.updatedAt().instant()));
      }
    }
    return Collections.max(times);
  }
}
