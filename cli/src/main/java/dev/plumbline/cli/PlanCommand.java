package dev.plumbline.cli;

import dev.plumbline.cli.render.PlanSummary;
import dev.plumbline.cli.render.StagesPlan;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.locking.StagesLocker;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.stages.StagePlanner;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

final class PlanCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Compile a run file into a plan.",
          "Updates the lock first. With --lock, reads only the named files instead.",
          "With --format json, print the plan's exact bytes.");
  private final RunArguments arguments = RunArguments.withReuse(syntax);
  private final StageArguments stages =
      StageArguments.one(
          syntax, arguments, "Plan only this stage. The stage before must have finished.");
  private final Supplier<Optional<Path>> output =
      syntax.option("-o --output", "FILE", Path::of, "Also save the plan.");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    if (output.get().filter(Path.of("-")::equals).isPresent()) {
      return console.usage(
          "`-o` takes the name of a file", "use `--format json` to print the plan");
    }
    RunFiles files = arguments.files(console.host());
    Optional<Result<Compiled>> single =
        stages.apply(files)
            ? Optional.empty()
            : Optional.of(arguments.compile(files, console))
                .filter(plan -> !StagesLocker.isRevealedBy(plan.diagnostics()));
    if (single.isEmpty() && !stages.namesOne()) {
      return output.get().isPresent()
          ? console.usage(
              "each stage has a plan of its own",
              "submit the run file, or name one stage with `--stage`")
          : console.finish(
              stages.lock(files, console, false).then(asked -> whole(asked, console)),
              StagesPlan::text,
              StagesPlan::json);
    }
    Result<ResolvedPlan> result =
        single
            .orElseGet(() -> stages.chosen(files, console, true).map(StagePlanner.Choice::compiled))
            .map(Compiled::plan)
            .then(plan -> output.get().map(file -> files.save(plan, file)).orElse(Result.of(plan)));
    return console.finish(
        result,
        plan -> {
          if (!console.json() && Runs.isRun(Path.of(plan.folder().root().text()))) {
            console.note(
                "a run with this id exists, and keeps the plan that it has: `plumb show "
                    + Shell.word(plan.folder().plan().text())
                    + "`");
          }
          if (console.json()) {
            console.print(plan::write);
          } else {
            console.print(PlanSummary.text(plan, plan.digest()));
          }
        });
  }

  private static Result<StagesPlan> whole(StageArguments.Asked asked, Console console) {
    return StageArguments.known(asked, console)
        .then(choices ->
            RunnerException.catching(
                "",
                () -> {
                  List<StagesPlan.Known> known = new ArrayList<>();
                  for (StagePlanner.Choice choice : choices) {
                    Run run =
                        Runs.isRun(choice.folder())
                            ? Runs.open(console.host(), choice.folder())
                            : null;
                    known.add(
                        run == null
                            ? new StagesPlan.Known(choice.compiled().stored(), false)
                            : new StagesPlan.Known(
                                run.stored(),
                                new RunSession(console.host(), run, null).readRecords().state()
                                    == RunState.SUCCEEDED));
                  }
                  return new StagesPlan(asked.workflow(), known, asked.plans());
                }));
  }
}
