package dev.plumbline.cli;

import dev.plumbline.cli.render.CheckSummary;
import dev.plumbline.compiler.Checked;
import dev.plumbline.runner.locking.Locker;
import dev.plumbline.runner.project.RunFiles;
import java.util.function.BooleanSupplier;

final class CheckCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Find every mistake in a run file, and write nothing.",
          "Checks the files, the models, the cluster and the builder, and lists any skipped checks.");
  private final BooleanSupplier offline =
      syntax.flag("--offline", "Read only the run file, builder, profile and lock.");
  private final RunArguments arguments = new RunArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    RunFiles files = arguments.files(console.host());
    Checked checked =
        offline.getAsBoolean() || files.namesLock()
            ? files
                .check(arguments.options())
                .skipping(
                    "files, secrets and Data Designer's validation",
                    offline.getAsBoolean() ? "`--offline` is given" : "`--lock` is given")
            : ProgressLine.showing(
                console, progress -> new Locker(files, arguments.options(), progress).check());
    Exit exit = console.report(checked.diagnostics());
    if (console.json()) {
      console.print(CheckSummary.json(checked));
    } else if (checked.holds()) {
      console.print(CheckSummary.text(files.run(), checked));
    }
    return exit;
  }
}
