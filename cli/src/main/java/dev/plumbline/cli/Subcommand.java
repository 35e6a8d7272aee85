package dev.plumbline.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What every command takes. */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class Subcommand {
  /** In lower case, as they are typed. */
  enum OutputFormat {
    human,
    json
  }

  @Option(
      names = "--format",
      paramLabel = "human|json",
      order = 98,
      description = "Write for a person, or for a program.")
  OutputFormat format = OutputFormat.human;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = 99,
      description = "Show this help.")
  boolean help;

  abstract Exit run(Console console);
}
