package dev.plumbline.cli;

import dev.plumbline.benchmark.Analysis;
import dev.plumbline.benchmark.BenchmarkFile;
import dev.plumbline.cli.render.BenchmarkSummary;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.launch.Shell;
import dev.plumbline.runner.benchmark.Benchmarks;
import dev.plumbline.runner.benchmark.ChosenRun;
import dev.plumbline.runner.locking.Purpose;
import dev.plumbline.runner.runs.RunCreator;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** {@code plumb benchmark}. */
final class BenchmarkCommands {
  private BenchmarkCommands() {}

  static final class Start implements Command {
    private final Syntax syntax =
        new Syntax(
            "Check every case of a benchmark file, and then submit each as a run of its own.",
            "Repeat the command to continue. Local cases run one at a time, and the command waits.");
    private final Supplier<Path> file =
        syntax.parameter("BENCHMARK", Path::of, "The benchmark file.");
    private final BooleanSupplier waits = syntax.flag("--wait", "Wait until every case has ended.");
    private final BooleanSupplier dryRun =
        syntax.flag("--dry-run", "List the cases, and submit nothing.");
    private final BooleanSupplier downloads = RunArguments.downloads(syntax);
    private final ProfileArguments profile = new ProfileArguments(syntax);

    @Override
    public Syntax syntax() {
      return syntax;
    }

    @Override
    public Exit run(Console console) {
      Benchmarks benchmarks = new Benchmarks(profile.file(console.host()), profile.options(null));
      Result<BenchmarkFile.Plans> plans =
          benchmarks.compile(
              file.get(),
              files -> RunArguments.compile(files, benchmarks.options(), Purpose.REFRESH, console));
      if (dryRun.getAsBoolean()) {
        return console.finish(plans, BenchmarkSummary::cases, BenchmarkSummary::casesAsJson);
      }
      return plans.value().isEmpty()
          ? console.report(plans.diagnostics())
          : console.attempt(() -> {
            console.reportOrDefer(plans.diagnostics());
            Benchmarks.Found found = benchmarks.keep(plans.orElseThrow());
            boolean wasNotInterrupted = submitAll(plans.orElseThrow().cases(), console);
            BenchmarkSummary summary =
                new BenchmarkSummary(
                    benchmarks.analyze(found),
                    found.folder(),
                    Shell.word(file.get()) + profile.words(),
                    null);
            console.print(summary::text, summary::json);
            return wasNotInterrupted && !summary.analysis().has(Analysis.Outcome.FAILED)
                ? Exit.HOLDS
                : Exit.REFUSED;
          });
    }

    /** Submits each case. Returns false if a signal interrupted the work. */
    private boolean submitAll(List<Compiled> cases, Console console) throws RunnerException {
      List<RunDisplay> displays = new ArrayList<>();
      for (Compiled each : cases) {
        RunCreator creator = RunCreator.of(console.host(), each);
        RunDisplay display =
            new RunDisplay(
                console,
                RunnerException.valueOrThrow(
                        ProgressLine.showing(
                            console,
                            (Consumer<String> progress) ->
                                creator.open(
                                    RunCreator.Match.SAME_WORK,
                                    new Supplies(
                                        console.host(), downloads.getAsBoolean(), progress))))
                    .run(),
                profile.isAmbient());
        display.setPrefix("case " + (displays.size() + 1) + " of " + cases.size());
        display.resume(Optional.empty(), downloads.getAsBoolean());
        if (!display.awaitRoomForNext()) {
          return false;
        }
        displays.add(display);
      }
      for (RunDisplay display : waits.getAsBoolean() ? displays : List.<RunDisplay>of()) {
        if (!display.awaitEnd()) {
          return false;
        }
      }
      return true;
    }
  }

  static final class Analyze implements Command {
    private final Syntax syntax =
        new Syntax(
            "Show what each case would need for the target.",
            "When all cases have ended, write the chosen case as a run file.");
    private final Supplier<String> name =
        syntax.parameter(
            "BENCHMARK", text -> text, "The benchmark's file, folder, id or id prefix.");
    private final Supplier<Optional<String>> choice =
        syntax.option(
            "--choose",
            "CASE",
            text -> text,
            "A case, `minimum_jobs`, or `minimum_gpu_hours`, which is the default.");
    private final Supplier<Optional<Path>> output =
        syntax.option(
            "-o --output",
            "FILE",
            Path::of,
            "The run file. Default: beside the base run, named after the case.");
    private final BooleanSupplier strict =
        syntax.flag("--fail-if-incomplete", "Exit with 1 unless every case has succeeded.");
    private final ProfileArguments profile = new ProfileArguments(syntax);

    @Override
    public Syntax syntax() {
      return syntax;
    }

    @Override
    public Exit run(Console console) {
      Benchmarks benchmarks = new Benchmarks(profile.file(console.host()), profile.options(null));
      Result<Benchmarks.Found> found = benchmarks.find(name.get());
      return found.value().isEmpty()
          ? console.report(found.diagnostics())
          : console.attempt(() -> {
            console.reportOrDefer(found.diagnostics());
            Analysis analysis = benchmarks.analyze(found.orElseThrow());
            Result<Optional<Path>> written =
                RunnerException.catching("", () -> write(analysis, console.host()));
            BenchmarkSummary summary =
                new BenchmarkSummary(
                    analysis,
                    found.orElseThrow().folder(),
                    Shell.word(name.get()) + profile.words(),
                    written.value().flatMap(file -> file).orElse(null));
            console.print(
                written.value().isPresent() ? summary::text : summary::figures, summary::json);
            Exit exit = console.report(written.diagnostics());
            return strict.getAsBoolean()
                    && (!analysis.isOver() || analysis.has(Analysis.Outcome.FAILED))
                ? Exit.REFUSED
                : exit;
          });
    }

    /**
     * Writes the run file only when all cases have ended, unless the user gives {@code --choose}.
     */
    private Optional<Path> write(Analysis analysis, Host host) throws RunnerException {
      if (analysis.isOver() || choice.get().isPresent()) {
        return Optional.of(
            ChosenRun.of(analysis, choice.get().orElse(Words.of(Analysis.Goal.MINIMUM_GPU_HOURS)))
                .write(host, output.get()));
      }
      if (output.get().isPresent()) {
        throw RunnerException.of(
                Code.BENCHMARK_CHOICE, "no run file is written, since not every case is over")
            .help("let them finish, or `--choose` among those that have");
      }
      return Optional.empty();
    }
  }
}
