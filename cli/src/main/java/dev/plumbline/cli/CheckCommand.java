package dev.plumbline.cli;

import dev.plumbline.cli.render.CheckSummary;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Options;
import dev.plumbline.runner.locking.Locker;
import dev.plumbline.runner.locking.StagesLocker;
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
    boolean hasStages = StagesLocker.hasStages(files);
    Checked found = check(files, hasStages, console);
    Checked checked =
        !hasStages && StagesLocker.isRevealedBy(found.diagnostics())
            ? check(files, true, console)
            : found;
    Exit exit = console.report(checked.diagnostics());
    if (console.json()) {
      console.print(CheckSummary.json(checked));
    } else if (checked.holds()) {
      console.print(CheckSummary.text(files.run(), checked));
    }
    return exit;
  }

  private Checked check(RunFiles files, boolean hasStages, Console console) {
    Options options = arguments.options();
    if (offline.getAsBoolean() || files.namesLock()) {
      return (hasStages
              ? new StagesLocker(files, options, _ -> {}).checkOffline()
              : files.check(options))
          .skipping(
              "files, secrets and Data Designer's validation",
              offline.getAsBoolean() ? "`--offline` is given" : "`--lock` is given");
    }
    return ProgressLine.showing(
        console,
        progress ->
            hasStages
                ? new StagesLocker(files, options, progress).check()
                : new Locker(files, options, progress).check());
  }
}
