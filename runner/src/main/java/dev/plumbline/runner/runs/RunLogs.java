package dev.plumbline.runner.runs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.RunFolder;
import dev.plumbline.journal.Decision;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds what a run's jobs have printed. */
public record RunLogs(Run run, RunSnapshot snapshot) {
  private static final int TAIL_BYTES = 1 << 16;

  /** The job's own log first, and then those of its worker and servers. */
  public List<Path> of(Decision.AttemptRef attempt) {
    List<Path> logs = new ArrayList<>();
    snapshot.journalSummary().journal().stream()
        .filter(each ->
            each.decision() instanceof Decision.Submit submit
                && submit.attempts().contains(attempt))
        .flatMap(each -> each.job().stream())
        .map(job -> job + "_" + run.plan().arrayTaskOf(attempt.shard()) + ".log")
        .flatMap(name -> Stream.of("slurm-" + name, "local-" + name))
        .map(name -> Path.of(run.plan().folder().root().text(), RunFolder.LOGS, name))
        .filter(Reads::exists)
        .forEach(logs::add);
    try {
      logs.addAll(
          Folders.list(
              Path.of(
                  run.plan().folder().resolve(attempt.folder().resolve(RunFolder.LOGS)).text())));
    } catch (IOException _) {
      // The job has not started.
    }
    return logs;
  }

  /** The last lines of the log that best explains a failure. */
  public List<String> lastLines(Status.Trouble trouble, int count) {
    String name = trouble.failure().log();
    return of(trouble.example()).stream()
        .filter(
            log -> name == null ? !trouble.failure().cause().wouldFailAgain() : log.endsWith(name))
        .findFirst()
        .map(log -> tail(log, count))
        .orElse(List.of());
  }

  /** The log's bytes from {@code offset}. Empty if the file is gone. */
  public static byte[] from(Path log, long offset) {
    try (InputStream input = Channels.newInputStream(Reads.open(log).position(offset))) {
      return input.readNBytes(1 << 24);
    } catch (IOException _) {
      return new byte[0];
    }
  }

  public static List<String> tail(Path log, int count) {
    long size = RunnerException.catching("", () -> Reads.size(log)).value().orElse(0L);
    List<String> lines =
        new String(from(log, Math.max(0, size - TAIL_BYTES)), UTF_8)
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("srun: "))
            .toList();
    return lines.subList(Math.max(0, lines.size() - count), lines.size());
  }
}
