package dev.plumbline.cli;

import dev.plumbline.document.Node;
import dev.plumbline.runner.project.StarterRun;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

final class InitCommand implements Command {
  private final Syntax syntax = new Syntax("Write a run file and a builder that work as they are.");
  private final Supplier<Optional<Path>> folder =
      syntax.optionalParameter("FOLDER", Path::of, "Default: the current folder.");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return console.finish(
        RunnerException.catching(
            "",
            () ->
                StarterRun.write(
                    console.host(), folder.get().orElse(Path.of("")), SchemaCommand.schema("run"))),
        files -> Words.fill("wrote {}\nnext: plumb plan {}\n", Words.and(files), files.getFirst()),
        files ->
            Node.Mapping.EMPTY.with("files", Node.of(files, file -> Node.of(file.toString()))));
  }
}
