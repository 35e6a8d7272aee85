package dev.plumbline.runner.reuse;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.RunId;
import dev.plumbline.lock.Lock;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Decides which run a repeated command means. The same plan is the same run, unless that run has
 * ended and depends on something without a pin. The command then starts another, which reuses what
 * is proved unchanged.
 *
 * @param note is told why another run is started
 */
public record Repeating(
    Host host,
    RunnerException.Work<RunFiles.Contents> files,
    Options options,
    Consumer<String> note) {
  /** Empty if the plan's own id stands. */
  public Optional<RunId> copyFor(Compiled compiled) throws RunnerException {
    Path first = Runs.folderOf(compiled.plan());
    if (options.runId() != null || !Runs.isRun(first)) {
      return Optional.empty();
    }
    Path last = Runs.withCopies(first).getLast();
    Optional<String> ofFirst = whyOutdated(first, compiled, true);
    if (ofFirst.isEmpty()) {
      return Optional.empty();
    }
    Optional<String> why = last.equals(first) ? ofFirst : whyOutdated(last, compiled, true);
    if (why.isEmpty()) {
      return Optional.of(new RunId(Runs.id(last)));
    }
    note.accept(
        Words.fill(
            "this starts a new run, because `{}` has ended and {}", Runs.id(last), why.get()));
    return Runs.nextCopy(compiled.plan());
  }

  /** Empty if the run in this folder still has the rows that the files would give. */
  public Optional<String> whyOutdated(Path folder, Compiled compiled, boolean isStrict)
      throws RunnerException {
    Run run = Runs.open(host, folder);
    // An unchanged run file and lock always find a run of the first release.
    if (run.plan().packageVersion().equals(Lock.FIRST_RELEASE)
        || !new RunSession(host, run, null).readRecords().state().isOver()) {
      return Optional.empty();
    }
    return new Unproved(host, files.run(), options, compiled, _ -> {}).whyOutdated(run, isStrict);
  }
}
