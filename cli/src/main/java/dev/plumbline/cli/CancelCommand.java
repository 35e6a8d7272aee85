package dev.plumbline.cli;

final class CancelCommand implements Command {
  private final Syntax syntax =
      new Syntax("Stop a run. Finished work is kept, and `plumb retry` continues from there.");
  private final RunName run = new RunName(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return run.withWhole(console, Display::cancel);
  }
}
