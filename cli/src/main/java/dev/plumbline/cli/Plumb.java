package dev.plumbline.cli;

import static java.util.Objects.requireNonNull;

import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Packaged;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
public final class Plumb {
  private static final List<Map.Entry<String, Supplier<Command>>> COMMANDS =
      List.of(
          Map.entry("init", InitCommand::new),
          Map.entry("check", CheckCommand::new),
          Map.entry("lock", LockCommand::new),
          Map.entry("plan", PlanCommand::new),
          Map.entry("show", ShowCommand::new),
          Map.entry("diff", DiffCommand::new),
          Map.entry("preview", PreviewCommand::new),
          Map.entry("run", () -> new SubmitCommand(true)),
          Map.entry("submit", () -> new SubmitCommand(false)),
          Map.entry("status", StatusCommand::new),
          Map.entry("wait", WaitCommand::new),
          Map.entry("rows", RowsCommand::new),
          Map.entry("logs", LogsCommand::new),
          Map.entry("cancel", CancelCommand::new),
          Map.entry("retry", RetryCommand::new),
          Map.entry("accept", AcceptCommand::new),
          Map.entry("merge", MergeCommand::new),
          Map.entry("runs", RunsCommand::new),
          Map.entry("clean", CleanCommand::new),
          Map.entry("report", ReportCommand::new),
          Map.entry("benchmark run", BenchmarkCommands.Start::new),
          Map.entry("benchmark analyze", BenchmarkCommands.Analyze::new),
          Map.entry("profile init", ProfileCommands.Init::new),
          Map.entry("profile validate", ProfileCommands.Validate::new),
          Map.entry("doctor", DoctorCommand::new),
          Map.entry("image add", ImageCommands.Add::new),
          Map.entry("image ls", ImageCommands.Ls::new),
          Map.entry("image info", ImageCommands.Show::new),
          Map.entry("image rm", ImageCommands.Rm::new),
          Map.entry("join", JoinCommand::new),
          Map.entry("verify", VerifyCommand::new),
          Map.entry("explain", ExplainCommand::new),
          Map.entry("schema", SchemaCommand::new),
          Map.entry("completions", () -> new CompletionsCommand(() -> parser(commands("")))));

  private static final Map<String, String> GROUPS =
      Map.of(
          "benchmark",
          "Measure short trials of a run, to size it.",
          "profile",
          "Write or check the cluster profiles.",
          "image",
          "Manage the workspace's container images.");

  private Plumb() {}

  public static void main(String[] arguments) {
    Startup.prepareInBackground();
    // Only the launcher can tell whether stderr, as opposed to stdout, is a terminal.
    Terminal terminal =
        new Terminal(
            System.in,
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            Boolean.getBoolean("plumb.terminal"));
    // Nothing is buffered and there are no hooks; `exit` would spend 10 ms looking for a logger.
    Runtime.getRuntime().halt(run(List.of(arguments), Host.current(), terminal).code());
  }

  static Exit run(List<String> arguments, Host host, Terminal terminal) {
    // Detected before parsing, so that usage errors are also printed in the requested format.
    boolean json =
        arguments.contains("--format=json")
            || Collections.indexOfSubList(arguments, List.of("--format", "json")) >= 0;
    Console console = new Console(host, terminal, json);
    try {
      Exit exit = dispatch(arguments, console);
      console.report(List.of());
      return exit;
    } catch (ParameterException mistake) {
      return console.usage(mistake.getMessage(), advice(mistake));
    } catch (UncheckedIOException failure) {
      return console.outputFailed(requireNonNull(failure.getCause()));
    } catch (OutOfMemoryError _) {
      console.note("plumb: out of memory; allow more, as with JDK_JAVA_OPTIONS=-Xmx4g");
      return Exit.UNAVAILABLE;
    } catch (RuntimeException | Error bug) {
      return console.bug(bug);
    }
  }

  private static Exit dispatch(List<String> arguments, Console console) {
    Map<String, Command> commands = commands(arguments.isEmpty() ? "" : arguments.getFirst());
    CommandLine parser = parser(commands);
    ParseResult parsed = parser.parseArgs(arguments.toArray(String[]::new));
    List<CommandLine> chain = parsed.asCommandLineList();
    CommandLine called = chain.getLast();
    Command command =
        commands.get(called.getCommandSpec().qualifiedName().replaceFirst("^plumb ", ""));
    if (parsed.isVersionHelpRequested()) {
      console.print("plumb " + Packaged.VERSION + "\n");
    } else if (chain.stream().anyMatch(CommandLine::isUsageHelpRequested)) {
      console.print(called.getUsageMessage(CommandLine.Help.Ansi.OFF));
    } else if (command != null) {
      return command.run(console);
    } else {
      console.note(called.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
      return Exit.USAGE;
    }
    return Exit.HOLDS;
  }

  /**
   * Creates only the commands whose name starts with {@code first}, because describing a command to
   * picocli is slow. Creates all commands if none matches.
   */
  private static Map<String, Command> commands(String first) {
    boolean isKnown = COMMANDS.stream().anyMatch(command -> group(command.getKey()).equals(first));
    Map<String, Command> commands = new LinkedHashMap<>();
    COMMANDS.stream()
        .filter(command -> !isKnown || group(command.getKey()).equals(first))
        .forEach(command -> commands.put(command.getKey(), command.getValue().get()));
    return commands;
  }

  private static CommandLine parser(Map<String, Command> commands) {
    CommandSpec root = CommandSpec.create().name("plumb");
    root.usageMessage()
        .description("Runs NeMo Data Designer on Slurm, from a plan that you can review first.")
        .synopsisSubcommandLabel("COMMAND")
        .footer(
            "",
            "Exit codes: 0 success, 1 refused or failed, 2 usage error, 3 environment unavailable, 70 a bug.");
    root.addOption(Syntax.help());
    root.addOption(
        OptionSpec.builder("-V", "--version")
            .versionHelp(true)
            .description("Show the version.")
            .build());
    commands.forEach((name, command) ->
        parent(root, name)
            .addSubcommand(name.substring(name.indexOf(' ') + 1), command.syntax().finish()));
    return new CommandLine(root)
        .setExpandAtFiles(false)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(24);
  }

  /** The first word of a command's name. */
  private static String group(String name) {
    return name.split(" ", 2)[0];
  }

  private static CommandSpec parent(CommandSpec root, String name) {
    String group = group(name);
    if (group.equals(name)) {
      return root;
    }
    if (!root.subcommands().containsKey(group)) {
      CommandSpec spec = CommandSpec.create().addOption(Syntax.help());
      spec.usageMessage().description(GROUPS.get(group)).synopsisSubcommandLabel("COMMAND");
      root.addSubcommand(group, spec);
    }
    return requireNonNull(root.subcommands().get(group)).getCommandSpec();
  }

  private static String advice(ParameterException mistake) {
    if (mistake instanceof UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      return "did you mean `" + unmatched.getSuggestions().getFirst() + "`?";
    }
    return "see `" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help`";
  }
}
