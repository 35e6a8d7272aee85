package dev.plumbline.cli;

import dev.plumbline.audit.AuditReport;
import dev.plumbline.audit.RunAudit;
import dev.plumbline.cli.render.AuditSummary;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.runner.audit.Auditor;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

final class VerifyCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Audit a run's folder against its plan, and write nothing.",
          "It works on a copy, and on a run that is unfinished or that data-designer-slurm wrote.");
  private final Supplier<Path> folder =
      syntax.parameter("RUN_DIR", Path::of, "The folder that has run.json.");
  private final BooleanSupplier recordsOnly =
      syntax.flag("--records-only", "Do not read the data files.");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    Auditor auditor = new Auditor(console.host(), folder.get());
    RunAudit.Depth depth =
        recordsOnly.getAsBoolean() ? RunAudit.Depth.RECORDS : RunAudit.Depth.DATA;
    Result<AuditReport> result =
        Ticker.showing(
            console, () -> AuditSummary.progress(auditor.progress()), () -> auditor.audit(depth));
    AuditReport report = result.value().orElse(null);
    if (report == null) {
      return console.report(result.diagnostics());
    }
    if (console.json()) {
      console.report(report.diagnostics());
      console.print(
          AuditSummary.json(report, console.host().resolve(folder.get()).normalize(), depth));
    } else {
      report
          .parts()
          .forEach(part ->
              console.note(
                  console
                      .diagnosticText()
                      .group(
                          part.shard() == null ? "the run" : part.shard().text(),
                          part.diagnostics())));
      console.print(AuditSummary.text(report, depth));
    }
    return report.holds() ? Exit.HOLDS : Exit.REFUSED;
  }
}
