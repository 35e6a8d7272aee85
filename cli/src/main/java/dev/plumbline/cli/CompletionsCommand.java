package dev.plumbline.cli;

import dev.plumbline.document.Node;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;

final class CompletionsCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Print completions for bash and zsh.", "Load them with: source <(plumb completions)");
  private final Supplier<CommandLine> allCommands;

  CompletionsCommand(Supplier<CommandLine> allCommands) {
    this.allCommands = allCommands;
  }

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    String script = AutoComplete.bash("plumb", allCommands.get());
    console.print(() -> script, () -> Node.Mapping.EMPTY.with("script", script));
    return Exit.HOLDS;
  }
}
