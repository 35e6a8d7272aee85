package dev.plumbline.runner.stages;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.draft.StageFile;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.reuse.Repeating;
import dev.plumbline.runner.reuse.Reusing;
import dev.plumbline.runner.runs.Replanning;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.Workflow;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Decides which run makes a stage. A stage that is unchanged has the run that exists, so it is
 * never made twice. It writes no run.
 *
 * @param submitted when the workflow was created. A later run is its own, even if it asks for
 *     copies
 */
public record StagePlanner(
    Host host, Workflow workflow, Instant submitted, Consumer<String> progress) {
  /**
   * A stage's run.
   *
   * @param compiled the plan to create. If the run exists, it is that of the stage without reuse
   * @param folder where the run is, or will be
   */
  public record Choice(
      Identifier name, Compiled compiled, Path folder, RunFiles.Contents files, Options options) {}

  /** The stages in order, for as long as each has a finished run before it. */
  public Result<List<Choice>> known() {
    List<Choice> choices = new ArrayList<>();
    return RunnerException.catching(
        "",
        () -> {
          List<Workflow.Finished> earlier = new ArrayList<>();
          while (choices.size() == earlier.size() && choices.size() < workflow.stages().size()) {
            choices.add(choose(earlier));
            Path folder = choices.getLast().folder;
            if (Runs.isRun(folder) && stateOf(folder) == RunState.SUCCEEDED) {
              Optional.of(finished(folder))
                  .filter(each -> each.result().actualRecords() > 0)
                  .ifPresent(earlier::add);
            }
          }
          return choices;
        });
  }

  /** The run must have succeeded. A lost dataset is merged again only by {@code plumb merge}. */
  Workflow.Finished finished(Path folder) throws RunnerException {
    RunSession session = new RunSession(host, Runs.open(host, folder), null);
    return new Workflow.Finished(
        session.run().plan(),
        session
            .result()
            .orElseThrow(() ->
                RunnerException.of(
                        Code.STAGE_UNREADY, "the dataset of `{}` is missing", Runs.id(folder))
                    .help("`plumb merge {}` makes it again from the shards", Shell.word(folder))));
  }

  /** For the stage after these. */
  Choice choose(List<Workflow.Finished> earlier) throws RunnerException {
    Workflow.Step step = workflow.stages().get(earlier.size());
    RunFiles.Contents files = filesAfter(earlier);
    Options options = workflow.optionsAfter(earlier);
    requireCurrentReview(earlier);
    Options choosing = options.to(Options.Use.CHOOSE_REUSE);
    Compiled plain = valid(files.compile(choosing, null));
    Path own = Runs.latestOf(host, new Replanning(files, choosing, plain.plan())).orElse(null);
    boolean isOutdated = own != null && isOutdated(own, earlier);
    boolean isAgain =
        isOutdated
            || (workflow.request().isCopy() && own != null && createdAt(own).isBefore(submitted));
    if (own != null
        && !isAgain
        && !(workflow.request().reuses()
            && stateOf(own).isOver()
            && stateOf(own) != RunState.SUCCEEDED)) {
      return new Choice(step.name(), plain, own, files, options);
    }
    RunId named = workflow.request().sources().get(step.name().text());
    Optional<Path> source =
        named != null
            ? Optional.of(Path.of(plain.plan().workspace().run(named).root().text()))
            : reuses(earlier) || isOutdated ? latestEnded(plain.plan(), step) : Optional.empty();
    Function<Options, Result<Compiled>> compile =
        given ->
            source.isEmpty()
                ? files.compile(given, null)
                : new Reusing(host, source.get(), named == null, progress)
                    .compile(files, given.to(Options.Use.CHOOSE_REUSE));
    Compiled first = valid(compile.apply(options));
    Optional<RunId> copy = Runs.nextCopy(first.plan()).filter(_ -> isAgain);
    Compiled compiled =
        copy.isEmpty() ? first : valid(compile.apply(options.withRunId(copy.get())));
    return new Choice(step.name(), compiled, Runs.folderOf(compiled.plan()), files, options);
  }

  /**
   * Whether the run of the stage after these has ended with rows that its files may no longer give.
   */
  boolean isOutdated(Path run, List<Workflow.Finished> earlier) throws RunnerException {
    if (workflow.stages().subList(earlier.size(), workflow.stages().size() - 1).stream()
        .anyMatch(step -> step.reviewed() != null)) {
      return false;
    }
    RunFiles.Contents files = filesAfter(earlier);
    Options options = workflow.optionsAfter(earlier).to(Options.Use.CHOOSE_REUSE);
    return new Repeating(host, () -> files, options, progress)
        .whyOutdated(run, valid(files.compile(options, null)), workflow.request().reuses())
        .isPresent();
  }

  /**
   * A stage also reuses if the one before has done so, since most of its seed is then unchanged.
   * All stages of a recipe have its code in their plans, so an edit to one gives each a new id.
   */
  private boolean reuses(List<Workflow.Finished> earlier) {
    return workflow.request().reuses()
        || (!workflow.request().isCopy()
            && (!workflow.ofRecipe().isEmpty()
                || (!earlier.isEmpty() && hasJustReused(earlier.getLast().plan()))));
  }

  private boolean hasJustReused(ResolvedPlan plan) {
    return plan.reuse() != null && !createdAt(Runs.folderOf(plan)).isBefore(submitted);
  }

  /** A reviewed file must not hide the rows that its stage has made since. */
  private void requireCurrentReview(List<Workflow.Finished> earlier) throws RunnerException {
    Workflow.Step before = earlier.isEmpty() ? null : workflow.stages().get(earlier.size() - 1);
    if (before == null || before.reviewed() == null) {
      return;
    }
    Instant saved = Reads.modified(Path.of(before.reviewed().path().text())).orElse(Instant.MAX);
    List<Sha256> seen = new ArrayList<>();
    for (Path run : runsOf(before, earlier.getLast().plan())) {
      if (!createdAt(run).isAfter(saved)) {
        RunnerException.catching("", () -> finished(run).asSeed().pin())
            .value()
            .ifPresent(seen::add);
      }
    }
    if (!seen.isEmpty() && !seen.contains(earlier.getLast().asSeed().pin())) {
      throw RunnerException.of(
              Code.STAGE_UNREADY,
              "the stage `{}` has made other rows since `{}` was saved, and that file would hide them",
              before.name(),
              before.reviewed().path())
          .help(
              "review the rows in `{}`, save the file again, and run again",
              earlier.getLast().plan().destination().root());
    }
  }

  private RunFiles.Contents filesAfter(List<Workflow.Finished> earlier) {
    return new RunFiles.Contents(
        workflow.authored(), workflow.stages().get(earlier.size()).lockFile());
  }

  private List<Path> runsOf(Workflow.Step step, ResolvedPlan any) {
    return Runs.named(any.workspace(), StageFile.runName(workflow.name(), step.name()).text());
  }

  private static Instant createdAt(Path run) {
    return Reads.modified(run.resolve(RunFolder.RUN)).orElse(Instant.EPOCH);
  }

  private Optional<Path> latestEnded(ResolvedPlan plan, Workflow.Step step) {
    return runsOf(step, plan).reversed().stream()
        .filter(
            run -> RunnerException.catching("", () -> stateOf(run).isOver()).value().orElse(false))
        .findFirst();
  }

  private RunState stateOf(Path run) throws RunnerException {
    return new RunSession(host, Runs.open(host, run), null).readRecords().state();
  }

  /** An error that only the real seed has shown is kept as text, so it needs its line. */
  private static Compiled valid(Result<Compiled> plan) throws RunnerException {
    return RunnerException.valueOrThrow(
        new Result<>(
            plan.value(),
            plan.diagnostics().stream()
                .map(each ->
                    each.location().excerpt() == null
                        ? each
                        : new Diagnostic(
                            each.code(),
                            "line " + each.location().line() + ": " + each.message(),
                            each.location(),
                            each.help(),
                            each.related(),
                            each.severity()))
                .toList()));
  }
}
