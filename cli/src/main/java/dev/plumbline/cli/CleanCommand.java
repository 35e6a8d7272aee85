package dev.plumbline.cli;

import dev.plumbline.cli.render.CleanSummary;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.runner.clean.Cleaner;
import dev.plumbline.runner.clean.Leftover;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

final class CleanCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Free the disk space that the workspace's finished runs no longer need.",
          "It lists the files' sizes, and asks first. Datasets, winners, records and logs always stay.");
  private final BooleanSupplier dryRun = syntax.flag("--dry-run", "Only list them.");
  private final BooleanSupplier agrees = syntax.flag("-y --yes", "Do not ask.");
  private final ProfileArguments profile = new ProfileArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return console.attempt(() -> {
      Host host = console.host();
      Workspace workspace =
          Runs.workspace(profile.file(host), profile.options(null), host.workingDirectory());
      CleanSummary listed = CleanSummary.of(survey(console, workspace));
      if (!console.json()) {
        console.print(listed.text());
      }
      if (listed.items().isEmpty() || dryRun.getAsBoolean()) {
        console.print(
            () -> listed.items().isEmpty() ? "" : listed.total() + " can be freed\n",
            () -> listed.json(false));
        return Exit.HOLDS;
      }
      return agrees.getAsBoolean() ? delete(console, listed) : ask(console, workspace, listed);
    });
  }

  private static Exit ask(Console console, Workspace workspace, CleanSummary listed)
      throws RunnerException {
    Optional<String> answer =
        console.json()
            ? Optional.empty()
            : console.ask("Delete these, and free " + listed.total() + "? [y/N] ");
    if (answer.isEmpty()) {
      return console.usage(
          "nothing was deleted, since nobody has agreed", "give `--yes`, or `--dry-run`");
    }
    if (!answer.get().strip().matches("(?i)y(es)?")) {
      console.print("nothing was deleted\n");
      return Exit.REFUSED;
    }
    // A run may have started while the question was open.
    List<Leftover> still = survey(console, workspace).leftovers();
    return delete(
        console,
        new CleanSummary(
            listed.items().stream().filter(each -> still.contains(each.leftover())).toList(),
            listed.unknownRuns()));
  }

  private static Cleaner.Survey survey(Console console, Workspace workspace)
      throws RunnerException {
    return RunnerException.valueOrThrow(
        ProgressLine.showing(
            console,
            () -> "plumb: verifying the runs",
            () -> RunnerException.catching("", () -> Cleaner.survey(console.host(), workspace))));
  }

  private static Exit delete(Console console, CleanSummary agreed) throws RunnerException {
    for (CleanSummary.Sized item : agreed.items()) {
      item.leftover().delete();
    }
    console.print(() -> "freed " + agreed.total() + "\n", () -> agreed.json(true));
    return Exit.HOLDS;
  }
}
