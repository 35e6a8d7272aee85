package dev.plumbline.runner.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reuse.Definition;
import dev.plumbline.reuse.Judgement;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.saved.SavedTexts;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.saved.Segment;
import dev.plumbline.wire.Preparation;
import dev.plumbline.wire.Rejudge;
import dev.plumbline.wire.Rules;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads an earlier run's values, for what the {@code keep} of the run {@code now} makes of them.
 */
record Judging(Host host, Definition now) {
  Judgement judge(List<Reuse.Part> parts, Preparation preparation) throws RunnerException {
    if (parts.isEmpty()) {
      return Judgement.NONE;
    }
    ResolvedPlan plan = now.plan();
    Rejudge request =
        new Rejudge(
            preparation,
            new WorkerMessages(plan, now.builder()).builderText(),
            Rules.of(plan),
            segmentsOf(parts.stream()));
    return PythonWorker.of(host, plan)
        .follow(Rejudge.COMMAND, request, _ -> {})
        .orElseThrow(fault ->
            RunnerException.of(Code.REUSE_SOURCE, "{}", fault.text())
                .help("mend that, or leave out `--reuse`"));
  }

  /** {@code choice} gets the texts of those parts that have the columns of {@code keep.unique}. */
  Reuse withTexts(List<Reuse.Part> parts, Function<Texts, Reuse> choice) throws RunnerException {
    ResolvedPlan plan = now.plan();
    List<Segment> segments = segmentsOf(parts.stream().filter(now::hasUniqueColumns));
    try (Folders.Scratch scratch = Folders.Scratch.temporary(host);
        Texts texts =
            SavedTexts.read(PythonWorker.of(host, plan), plan.keep(), segments, scratch.path())) {
      return choice.apply(texts);
    } catch (UncheckedIOException failure) {
      throw RunnerException.of(
              Code.UNAVAILABLE,
              "a temporary file has failed: {}",
              Sources.reason(requireNonNull(failure.getCause())))
          .help("set `TMPDIR` to a folder with more room");
    }
  }

  /** Each lists its columns, also if its rows are whole. */
  private List<Segment> segmentsOf(Stream<Reuse.Part> parts) {
    return parts
        .map(part ->
            Segment.of(
                new Reuse.Part(part.records(), part.columns(), false, part.saved(), null),
                part.saved(),
                now.builder()))
        .toList();
  }
}
