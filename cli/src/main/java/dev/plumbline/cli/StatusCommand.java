package dev.plumbline.cli;

import java.util.function.BooleanSupplier;

final class StatusCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Show a run's status, and change nothing.", "The exit code is 1 if the run has failed.");
  private final BooleanSupplier watch =
      syntax.flag("--watch", "Keep showing the status until the run ends.");
  private final RunName run = new RunName(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return run.withWhole(
        console, display -> watch.getAsBoolean() ? display.watch() : display.status());
  }
}
