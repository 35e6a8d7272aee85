package dev.plumbline.cli;

import dev.plumbline.document.Node;
import dev.plumbline.runner.starter.RecipeStarter;
import dev.plumbline.runner.starter.StarterRun;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

final class InitCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Write a run file and a builder that work as they are.",
          "For a Python recipe, write a run file beside it.");
  private final Supplier<Optional<String>> target =
      syntax.optionalParameter("FOLDER|RECIPE", text -> text, "Default: the current folder.");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return console.finish(
        RunnerException.catching("", () -> write(console, Path.of(target.get().orElse("")))),
        files -> Words.fill("wrote {}\nnext: plumb plan {}\n", Words.and(files), files.getFirst()),
        files ->
            Node.Mapping.EMPTY.with("files", Node.of(files, file -> Node.of(file.toString()))));
  }

  private static List<Path> write(Console console, Path target) throws RunnerException {
    Node schema = SchemaCommand.schema("run");
    return RecipeStarter.isRecipe(console.host(), target)
        ? RecipeStarter.write(
            console.host(), target, schema, warning -> console.reportOrDefer(List.of(warning)))
        : StarterRun.write(console.host(), target, schema);
  }
}
