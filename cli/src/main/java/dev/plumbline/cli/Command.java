package dev.plumbline.cli;

/** One subcommand. Its fields declare its arguments, which have their values when it runs. */
interface Command {
  Syntax syntax();

  Exit run(Console console);
}
