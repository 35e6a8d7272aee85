package dev.plumbline.runner.service;

import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.UnpinnedFiles;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Pinning;
import dev.plumbline.reuse.Definition;
import dev.plumbline.runner.locking.python.PluginTimes;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.saved.WorkFolders;
import dev.plumbline.runner.system.FileChanges;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptManifest;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** When each unpinned file of a plan's servers and tools, and of its plugins, last changed. */
record UnpinnedTimes(Map<String, Instant> arguments, Map<String, Instant> plugins) {
  static UnpinnedTimes of(Host host, RunFiles.Contents files, Options options, Definition run)
      throws RunnerException {
    Path workspace = Path.of(run.plan().workspace().root().text());
    Map<String, Instant> times = new TreeMap<>();
    for (Mention.OnDisk file : UnpinnedFiles.of(files.authored(), files.lock(), options)) {
      Path path = Path.of(file.key());
      // A tool may search a folder. A server's folder is for its own work.
      boolean isInput = file.isOfServer() ? Reads.isRegularFile(path) : Reads.exists(path);
      if (isInput && !Pinning.isSystemFile(file.key())) {
        times.put(file.key(), FileChanges.latest(path, workspace).orElseGet(Instant::now));
      }
    }
    return new UnpinnedTimes(times, PluginTimes.of(host, run.plan(), run.builder()));
  }

  /** Adds the files that may not be what all of the earlier run's rows were made from. */
  Definition markChangesSince(Run earlier, Definition now) {
    return now.withChangedFiles(sinceStartOf(earlier, arguments))
        .withChangedCode(sinceStartOf(earlier, plugins));
  }

  /** Until a run has ended, its own programs may write the files in their arguments. */
  boolean outdate(Run run) throws RunnerException {
    Map<String, Instant> changed = sinceStartOf(run, arguments);

    for (PlannedShard shard : changed.isEmpty() ? List.<PlannedShard>of() : run.plan().shards()) {
      for (RelativePath attempt : new WorkFolders(run, shard).attempts()) {
        run.records()
            .value(AttemptManifest.FORMAT, attempt.resolve(RunFolder.VERDICT))
            .ifPresent(
                verdict -> changed.values().removeIf(verdict.updatedAt().instant()::isAfter));
      }
    }
    return !changed.isEmpty() || !sinceStartOf(run, plugins).isEmpty();
  }

  private static Map<String, Instant> sinceStartOf(Run run, Map<String, Instant> times) {
    Map<String, Instant> changed = new TreeMap<>(times);
    changed.values().removeIf(run.manifest().createdAt().instant()::isAfter);
    return changed;
  }
}
