package dev.plumbline.cli;

import dev.plumbline.cli.render.DryRun;
import dev.plumbline.cli.render.ReuseSummary;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.Addresses;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.locking.StagesLocker;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.reuse.Repeating;
import dev.plumbline.runner.reuse.ReuseHint;
import dev.plumbline.runner.runs.RunCreator;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.stages.Workflows;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** {@code plumb submit}, and {@code plumb run}, which also waits. */
final class SubmitCommand implements Command {
  private final boolean waits;
  private final Syntax syntax;
  private final BooleanSupplier dryRun;
  private final BooleanSupplier fresh;
  private final BooleanSupplier downloads;
  private final BooleanSupplier reportsProgress;
  private final RunArguments arguments;
  private final StageArguments stages;

  SubmitCommand(boolean waits) {
    this.waits = waits;
    this.syntax =
        new Syntax(
            waits
                ? "Submit a run, and wait until its dataset is merged."
                : "Submit a run, which then finishes by itself.",
            "RUN may also be a saved plan. Submitting the same input again continues the same run.");
    this.dryRun =
        syntax.flag("--dry-run", "Show the scripts and the servers' commands, and submit nothing.");
    this.fresh = syntax.flag("--new", "Start an independent copy of a run that exists.");
    this.reportsProgress = waits ? WaitCommand.progressFlag(syntax) : () -> false;
    this.downloads = RunArguments.downloads(syntax);
    this.arguments = RunArguments.withReuse(syntax);
    this.stages = StageArguments.until(syntax, arguments);
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    RunFiles files = arguments.files(console.host());
    if (stages.apply(files)) {
      return submitStages(files, console);
    }
    Optional<Result<StoredPlan>> saved = files.savedPlan();
    if (saved.isPresent() && (fresh.getAsBoolean() || arguments.options().runId() != null)) {
      return console.usage(
          "a saved plan already has a run id", "give `--new` or `--run-id` with the run file");
    }
    if (saved.isPresent() && arguments.reuses()) {
      return console.usage(
          "a saved plan already says what it reuses",
          "give `--reuse` to `plumb plan`, or with the run file");
    }
    Result<RunCreator> creator =
        saved
            .map(plan ->
                plan.map(
                    stored -> new RunCreator(console.host(), stored, Map.of(), Addresses.NONE)))
            .orElseGet(() ->
                compile(files, console).map(compiled -> RunCreator.of(console.host(), compiled)));
    if (StagesLocker.isRevealedBy(creator.diagnostics())) {
      return submitStages(files, console);
    }
    if (dryRun.getAsBoolean()) {
      creator
          .value()
          .filter(each -> !Runs.isRun(Path.of(each.stored().folder().root().text())))
          .ifPresent(each -> describeReuse(each, console));
      return console.finish(creator.map(RunCreator::scripts), DryRun::text, DryRun::json);
    }
    Result<RunCreator.Opened> opened =
        creator.then(each ->
            ProgressLine.showing(
                console,
                progress ->
                    each.open(
                        saved.isPresent()
                            ? RunCreator.Match.SAME_BUILD
                            : RunCreator.Match.SAME_WORK,
                        new Supplies(console.host(), downloads.getAsBoolean(), progress))));
    if (opened.value().isEmpty()) {
      return console.report(opened.diagnostics());
    }
    console.reportOrDefer(opened.diagnostics());
    if (opened.orElseThrow().isNew()) {
      describeReuse(creator.orElseThrow(), console);
    }
    RunDisplay display =
        new RunDisplay(
            console, opened.orElseThrow().run(), arguments.hasAmbientProfile() && saved.isEmpty());
    display.reportProgress(reportsProgress.getAsBoolean());
    return console.attempt(() -> {
      if (!opened.orElseThrow().isNew()) {
        if (!console.json()) {
          console.note(
              "this run already exists, and continues from where it is; `--new` would start a copy");
        }
        display.resume(Optional.empty(), downloads.getAsBoolean());
      }
      return waits ? display.waitAndShow() : display.launch();
    });
  }

  private Exit submitStages(RunFiles files, Console console) {
    if (dryRun.getAsBoolean()) {
      return console.finish(
          stages
              .chosen(files, console, false)
              .map(next -> RunCreator.of(console.host(), next.compiled()).scripts()),
          DryRun::text,
          DryRun::json);
    }
    Result<WorkflowSession> opened =
        stages
            .lock(files, console, fresh.getAsBoolean())
            .then(asked ->
                ProgressLine.showing(
                    console,
                    progress ->
                        RunnerException.catching(
                            "",
                            () ->
                                Workflows.open(
                                    asked.workflow(),
                                    asked.plans().stream()
                                        .map(StagesLocker.Planned::compiled)
                                        .toList(),
                                    arguments.options().runId(),
                                    new Supplies(
                                        console.host(), downloads.getAsBoolean(), progress)))));
    if (opened.value().isEmpty()) {
      return console.report(opened.diagnostics());
    }
    console.reportOrDefer(opened.diagnostics());
    StagesDisplay display =
        new StagesDisplay(console, opened.orElseThrow(), arguments.hasAmbientProfile());
    display.reportProgress(reportsProgress.getAsBoolean());
    return console.attempt(() -> {
      display.resume(Optional.empty(), downloads.getAsBoolean());
      return waits ? display.waitAndShow() : display.launch();
    });
  }

  /** Says what a new run takes from an earlier one, or what it could take. */
  private void describeReuse(RunCreator creator, Console console) {
    ResolvedPlan plan = creator.stored().plan();
    if (!fresh.getAsBoolean()) {
      console.reportOrDefer(ReuseHint.of(creator));
    }
    if (!console.json() && !dryRun.getAsBoolean()) {
      ReuseSummary.lines(plan).forEach(line -> console.note("reuse: " + Words.printable(line)));
    }
  }

  private Result<Compiled> compile(RunFiles files, Console console) {
    Result<Compiled> compiled = arguments.compile(files, console);
    Options options = arguments.options();
    Repeating repeating =
        new Repeating(
            console.host(),
            () -> RunnerException.valueOrThrow(files.read()),
            options,
            why -> {
              if (!console.json() && !arguments.reuses()) {
                console.note(Words.printable(why));
              }
            });
    Result<Optional<RunId>> copy =
        compiled.then(first ->
            RunnerException.catching(
                "",
                () ->
                    fresh.getAsBoolean() ? Runs.nextCopy(first.plan()) : repeating.copyFor(first)));
    if (!fresh.getAsBoolean()
        && !arguments.reuses()
        && copy.value().flatMap(id -> id).isPresent()) {
      arguments.reuse(compiled.orElseThrow().plan().runId());
      return compile(files, console);
    }
    return copy.value()
        .flatMap(id -> id)
        .map(id -> arguments.compile(files, options.withRunId(id), console))
        .orElseGet(() -> copy.then(_ -> Result.of(compiled.orElseThrow())));
  }
}
