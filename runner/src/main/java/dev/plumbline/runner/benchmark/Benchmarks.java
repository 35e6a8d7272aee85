package dev.plumbline.runner.benchmark;

import static java.util.Objects.requireNonNull;

import dev.plumbline.benchmark.Analysis;
import dev.plumbline.benchmark.BenchmarkFile;
import dev.plumbline.benchmark.Manifest;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.launch.Shell;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.protocol.HistoryReader;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Compiles, stores and finds benchmarks. Their cases are ordinary runs. */
public record Benchmarks(ProfileFile profile, Options options) {
  /** A benchmark, and the workspace that has or will have its runs. */
  public record Found(Manifest manifest, Workspace workspace) {
    public Path folder() {
      return Path.of(workspace.benchmarks().resolve(manifest.id()).text());
    }

    static Found of(BenchmarkFile.Plans plans) {
      return new Found(plans.manifest(), plans.cases().getFirst().plan().workspace());
    }
  }

  /** {@code base} compiles the base run, and may lock it first. Every case uses that lock. */
  public Result<BenchmarkFile.Plans> compile(Path file, Function<RunFiles, Result<Compiled>> base) {
    RunFiles own = new RunFiles(profile, file, null);
    return Sources.readRegular(profile.host(), file, Limits.FILE)
        .then(source -> BenchmarkFile.read(source, own::neighbour))
        .then(benchmark -> {
          Source text = benchmark.baseSource();
          RunFiles files =
              (benchmark.file().value().baseRun().source() == null
                      ? own
                      : new RunFiles(profile, Path.of(text.name()), null))
                  .withSource(text);
          Result<Compiled> compiled = benchmark.reportedInBase(base.apply(files));
          return compiled.then(whole ->
              benchmark.compile(
                  requireNonNull(files.folder()),
                  trial -> files.withSource(trial).compile(options),
                  compiled.diagnostics(),
                  whole.plan().builder().modelAliases()));
        });
  }

  public Found keep(BenchmarkFile.Plans plans) throws RunnerException {
    Found found = Found.of(plans);
    new Records(DiskStore.at(found.folder()))
        .create(Manifest.FORMAT, new RelativePath(Manifest.FILE), found.manifest());
    return found;
  }

  /** Whether the name is that of a benchmark, and not of a run or a plan. */
  public boolean has(String name) {
    Path path = profile.host().resolve(Path.of(name));
    return Reads.isRegularFile(path)
        ? Sources.readRegular(profile.host(), path, Limits.FILE)
            .value()
            .filter(BenchmarkFile::looksLikeOne)
            .isPresent()
        : RunnerException.catching("", () -> folder(name)).value().isPresent();
  }

  /**
   * Finds a benchmark by the current content of its file, by its folder, or by its id or a prefix
   * of the id.
   */
  public Result<Found> find(String name) {
    if (Reads.isRegularFile(profile.host().resolve(Path.of(name)))) {
      return compile(
              Path.of(name),
              files ->
                  files.hasLock()
                      ? files.compile(options)
                      : Result.refused(
                          RunnerException.of(Code.BENCHMARK_UNKNOWN, "`{}` has not been run", name)
                              .help("start it with `plumb benchmark run {}`", Shell.word(name))
                              .toDiagnostic("")))
          .map(Found::of);
    }
    return RunnerException.catching(
        "",
        () -> {
          Path folder = folder(name);
          return new Found(
              new Records(DiskStore.at(folder))
                  .require(Manifest.FORMAT, new RelativePath(Manifest.FILE))
                  .value(),
              new Workspace(new AbsolutePath(folder.resolve("../..").normalize().toString())));
        });
  }

  /** Uses only the runs' records, and does not ask the scheduler. */
  public Analysis analyze(Found found) throws RunnerException {
    List<Analysis.Trial> trials = new ArrayList<>();
    for (Manifest.Entry entry : found.manifest.cases()) {
      Path folder = Path.of(found.workspace.run(entry.run()).root().text());
      trials.add(
          Runs.isRun(folder)
              ? trial(entry, Runs.open(profile.host(), folder))
              : new Analysis.Trial(entry, Analysis.Outcome.MISSING, null));
    }
    return new Analysis(found.manifest, trials);
  }

  private Analysis.Trial trial(Manifest.Entry entry, Run run) throws RunnerException {
    RunSnapshot snapshot = new RunSession(profile.host(), run, null).readRecords();
    List<AttemptHistory> attemptHistories =
        new HistoryReader(run.plan(), run.records()).read().attemptHistories();
    Analysis.Outcome outcome =
        switch (snapshot.shardStates().getFirst()) {
          case WON -> Analysis.Outcome.SUCCEEDED;
          case CANCELLED -> Analysis.Outcome.CANCELLED;
          default ->
              snapshot.state() == RunState.FAILED
                  ? Analysis.Outcome.FAILED
                  : Analysis.Outcome.PENDING;
        };
    return new Analysis.Trial(
        entry, outcome, attemptHistories.isEmpty() ? null : attemptHistories.getLast());
  }

  /** If several ids have this prefix, as the versions of one file do, returns the latest. */
  private Path folder(String name) throws RunnerException {
    Path named = profile.host().resolve(Path.of(name)).normalize();
    if (Reads.exists(named.resolve(Manifest.FILE))) {
      return named;
    }
    Path all =
        Path.of(
            Runs.workspace(profile, options, profile.host().workingDirectory())
                .benchmarks()
                .text());
    return Folders.listIfAny(all).stream()
        .filter(folder -> String.valueOf(folder.getFileName()).startsWith(name))
        .max(Comparator.comparing(folder -> Reads.modified(folder).orElse(Instant.EPOCH)))
        .orElseThrow(() ->
            RunnerException.of(
                    Code.BENCHMARK_UNKNOWN, "`{}` is no file, and no benchmark in `{}`", name, all)
                .help("name the benchmark's file, or give its `--profile-file`"));
  }
}
