package dev.plumbline.cli;

import dev.plumbline.cli.render.PlanSummary;
import dev.plumbline.compiler.PlanReader;
import dev.plumbline.document.Limits;
import dev.plumbline.runner.system.Sources;
import java.nio.file.Path;
import java.util.function.Supplier;

final class ShowCommand implements Command {
  private final Syntax syntax = new Syntax("Check a saved plan, and show it on one screen.");
  private final Supplier<Path> file =
      syntax.parameter("PLAN", Path::of, "A file that `plumb plan -o` wrote.");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return console.finish(
        Sources.read(console.host(), file.get(), Limits.PLAN).then(PlanReader::read),
        stored -> PlanSummary.text(stored.plan(), stored.digest()),
        stored -> PlanSummary.json(stored.plan(), stored.digest()));
  }
}
