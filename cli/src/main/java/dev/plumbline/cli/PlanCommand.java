package dev.plumbline.cli;

import dev.plumbline.cli.render.PlanSummary;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.runs.Runs;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

final class PlanCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Compile a run file into a plan.",
          "Updates the lock first. With --lock, reads only the named files instead.",
          "With --format json, print the plan's exact bytes.");
  private final RunArguments arguments = RunArguments.withReuse(syntax);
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
    Result<ResolvedPlan> result =
        arguments
            .compile(files, console)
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
}
