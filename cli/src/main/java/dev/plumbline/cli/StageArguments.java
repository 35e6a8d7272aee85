package dev.plumbline.cli;

import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.launch.Shell;
import dev.plumbline.runner.locking.Purpose;
import dev.plumbline.runner.locking.StagesLocker;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.stages.StagePlanner;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.Workflow;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * For a command that starts from a run file which may have stages: the option that names one of
 * them.
 */
final class StageArguments {
  private final RunArguments arguments;
  private final Supplier<Optional<String>> name;

  private StageArguments(RunArguments arguments, Supplier<Optional<String>> name) {
    this.arguments = arguments;
    this.name = name;
  }

  /** The locked stages, as far as the command line asks for them. */
  record Asked(Workflow workflow, List<StagesLocker.Planned> plans) {}

  static StageArguments until(Syntax syntax, RunArguments arguments) {
    return new StageArguments(
        arguments,
        syntax.option(
            "--until",
            "STAGE",
            text -> text,
            "Stop after this stage, for example to review its rows."));
  }

  static StageArguments one(Syntax syntax, RunArguments arguments, String description) {
    return new StageArguments(
        arguments, syntax.option("--stage", "NAME", text -> text, description));
  }

  static int indexOf(String stage, Workflow workflow) throws RunnerException {
    if (!workflow.names().contains(stage)) {
      throw RunnerException.of(Code.STAGE_INVALID, "there is no stage `{}`", stage)
          .help("{}", Spelling.suggest(stage, workflow.names(), "use"));
    }
    return workflow.names().indexOf(stage);
  }

  /**
   * Whether the command is about stages. A recipe's workflow may show itself only later: see {@link
   * StagesLocker#isRevealedBy}.
   */
  boolean apply(RunFiles files) {
    return name.get().isPresent() || StagesLocker.hasStages(files);
  }

  boolean namesOne() {
    return name.get().isPresent();
  }

  /** Updates the lock first, unless {@code --lock} is given. */
  Result<Asked> lock(RunFiles files, Console console, boolean isCopy) {
    Result<StagesLocker.Locked> result =
        ProgressLine.showing(
            console,
            progress ->
                new StagesLocker(files, arguments.options().to(Options.Use.RUN), progress)
                    .lock(Purpose.REFRESH));
    result
        .value()
        .map(StagesLocker.Locked::written)
        .ifPresent(written -> LockCommand.note(written, console));
    return result.then(locked ->
        RunnerException.catching(
            "",
            () -> {
              Workflow whole = locked.workflow();
              int count =
                  namesOne() ? indexOf(name.get().orElseThrow(), whole) + 1 : whole.stages().size();
              Map<String, RunId> sources =
                  arguments.reusedStages(
                      files, whole, locked.plans().getFirst().compiled().plan().workspace());
              return new Asked(
                  whole.until(count, arguments.reuses(), sources, isCopy),
                  locked.plans().subList(0, count));
            }));
  }

  /** The stages whose seeds exist. */
  static Result<List<StagePlanner.Choice>> known(Asked asked, Console console) {
    return ProgressLine.showing(
        console,
        progress ->
            new StagePlanner(console.host(), asked.workflow, Instant.MAX, progress).known());
  }

  /** The stage that is named, or else the first that has not finished. */
  Result<StagePlanner.Choice> chosen(RunFiles files, Console console, boolean mustBeNamed) {
    return lock(files, console, false)
        .then(asked ->
            known(asked, console)
                .then(known ->
                    !(mustBeNamed && namesOne()) || known.size() == asked.plans.size()
                        ? Result.of(known.getLast())
                        : Result.refused(
                            Diagnostic.about(
                                "",
                                Code.STAGE_UNREADY,
                                Words.fill(
                                    "the stage `{}` has no seed until `{}` has finished",
                                    asked.workflow.names().getLast(),
                                    asked.workflow.names().get(asked.plans.size() - 2)),
                                Words.fill(
                                    "make that first, with `plumb run {} --until {}`",
                                    Shell.word(files.run()),
                                    asked.workflow.names().get(asked.plans.size() - 2))))));
  }
}
