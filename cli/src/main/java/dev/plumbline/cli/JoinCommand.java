package dev.plumbline.cli;

import dev.plumbline.document.Node;
import dev.plumbline.runner.audit.NamedJoin;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

final class JoinCommand implements Command {
  private static final List<String> NAMES = Stream.of(NamedJoin.values()).map(Words::of).toList();

  private final Syntax syntax =
      new Syntax(
          Stream.concat(
                  Stream.of("Check state records against their plan, with one of four joins."),
                  Stream.of(NamedJoin.values())
                      .map(join -> "  plumb join " + Words.of(join) + " " + join.usage()))
              .toArray(String[]::new));
  private final Supplier<String> name =
      syntax.parameter("NAME", Syntax.oneOf(NAMES), "One of " + Words.and(NAMES) + ".");
  private final Supplier<List<Path>> files =
      syntax.parameters("FILE", Path::of, "The plan, and then the records.");
  private final Supplier<List<String>> attempts =
      syntax.listOption(
          "--attempts",
          "FILE",
          "For `attempt` and `winner`: all the shard's attempts. Give it last.");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    NamedJoin join = NamedJoin.valueOf(name.get().toUpperCase(Locale.ROOT));
    if (!join.takes(files.get().size())) {
      return console.usage(
          "this join cannot take " + Words.count(files.get().size(), "file"),
          "give " + join.usage());
    }
    if (!attempts.get().isEmpty() && join.needsOtherAttempts().isEmpty()) {
      return console.usage("this join does not use other attempts", "leave out `--attempts`");
    }
    Exit exit =
        console.report(
            join.run(console.host(), files.get(), attempts.get().stream().map(Path::of).toList()));
    List<String> unchecked =
        join.needsOtherAttempts().filter(_ -> attempts.get().isEmpty()).stream().toList();
    if (console.json()) {
      console.print(
          Node.Mapping.EMPTY
              .with("join", name.get())
              .with("holds", Node.of(exit == Exit.HOLDS))
              .with("unchecked", Node.of(unchecked, Node::of)));
    } else if (exit == Exit.HOLDS) {
      console.print("the " + name.get() + " join holds\n");
      unchecked.forEach(check -> console.note("not checked without `--attempts`: " + check));
    }
    return exit;
  }
}
