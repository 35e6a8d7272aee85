package dev.plumbline.cli;

import dev.plumbline.cli.render.DiffSummary;
import dev.plumbline.compiler.Difference;
import dev.plumbline.compiler.PlanOutline;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.runner.project.RunFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

final class DiffCommand implements Command {
  private final Syntax syntax =
      new Syntax("Compare two plans or run files. The exit code is 1 if they differ.");
  private final Supplier<Path> first =
      syntax.parameter("A", Path::of, "A saved plan, or a run file.");
  private final Supplier<Path> second =
      syntax.parameter("B", Path::of, "The plan or run file to compare with A.");
  private final ProfileArguments profile = new ProfileArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    Function<Path, Result<PlanOutline>> outline =
        file ->
            new RunFiles(profile.file(console.host()), file, null).outline(profile.options(null));
    Result<List<PlanOutline>> both =
        outline.apply(first.get()).and(outline.apply(second.get()), List::of);
    Result<List<Difference>> result =
        both.map(pair -> pair.getFirst().differencesTo(pair.getLast()));
    if (!console.json()
        && both.value()
            .filter(pair -> !pair.stream().allMatch(PlanOutline::hasContents))
            .isPresent()) {
      console.note(
          "the contents of models, seeds and images are compared only between saved plans");
    }
    Exit exit = console.finish(result, DiffSummary::text, DiffSummary::json);
    return result.value().filter(differences -> !differences.isEmpty()).isPresent()
        ? Exit.REFUSED
        : exit;
  }
}
