package dev.plumbline.cli;

import java.util.function.BooleanSupplier;

final class WaitCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Wait until a run that is under way has ended.",
          "The exit code is 1 unless its dataset is merged.");
  private final BooleanSupplier progress = progressFlag(syntax);
  private final RunName run = new RunName(syntax);

  static BooleanSupplier progressFlag(Syntax syntax) {
    return syntax.flag(
        "--progress", "With JSON output, write a line to stderr whenever the run advances.");
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return run.withWhole(
        console,
        display -> {
          display.reportProgress(progress.getAsBoolean());
          return display.waitAndShow();
        });
  }
}
