package dev.plumbline.cli;

import dev.plumbline.cli.render.PlanSummary;
import dev.plumbline.compiler.PlanReader;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Limits;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.files.Sources;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Check a saved plan, and show it on one screen.")
final class ShowCommand extends Subcommand {
  @Parameters(paramLabel = "PLAN", description = "A file that `plumb plan -o` wrote.")
  Path file = Path.of("");

  @Override
  Exit run(Console console) {
    Result<StoredPlan> result =
        Sources.read(console.host(), file, Limits.PLAN).then(PlanReader::read);
    return console.finish(
        result,
        stored -> {
          if (console.json()) {
            console.print(PlanSummary.json(stored.plan(), stored.digest()));
          } else {
            console.print(PlanSummary.text(stored.plan(), stored.digest()));
          }
        });
  }
}
