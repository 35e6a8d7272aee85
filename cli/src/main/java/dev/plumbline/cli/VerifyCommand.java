package dev.plumbline.cli;

import dev.plumbline.audit.AuditReport;
import dev.plumbline.audit.RunAudit;
import dev.plumbline.cli.render.AuditSummary;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.runner.audit.Auditor;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.stages.Workflows;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

final class VerifyCommand implements Command {
  private final Syntax syntax =
      new Syntax(
          "Audit a run's folder against its plan, and write nothing.",
          "It works on a copy, and on a run that is unfinished or that data-designer-slurm wrote.");
  private final Supplier<Path> folder =
      syntax.parameter(
          "RUN_DIR", Path::of, "The folder that has run.json. A run id or run file also works.");
  private final BooleanSupplier recordsOnly =
      syntax.flag("--records-only", "Do not read the data files.");

  private final Supplier<Optional<String>> stage = RunName.stage(syntax);
  private final ProfileArguments profile = new ProfileArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    Host host = console.host();
    Optional<Path> workflow =
        RunnerException.catching(
                "",
                () ->
                    Workflows.find(
                        profile.file(host),
                        profile.options(null),
                        Optional.of(folder.get().toString()),
                        null))
            .value()
            .flatMap(found -> found);
    if (workflow.isEmpty()) {
      return stage.get().isPresent()
          ? console.usage("this run has no stages", "leave out `--stage`")
          : verify(find(host), console, console::print);
    }
    return console.attempt(() -> {
      StagesDisplay whole =
          new StagesDisplay(console, new WorkflowSession(host, workflow.get()), false);
      return stage.get().isPresent()
          ? verify(
              Runs.folderOf(whole.stage(stage.get().get()).session().run().plan()),
              console,
              console::print)
          : verifyAll(whole.session(), console);
    });
  }

  /** Audits the run of each stage that has begun. */
  private Exit verifyAll(WorkflowSession workflow, Console console) throws RunnerException {
    List<Node> stages = new ArrayList<>();
    Exit worst = Exit.HOLDS;
    for (RunId run : workflow.runs()) {
      Exit exit = verify(workflow.folderOf(run), console, stages::add);
      worst = exit == Exit.HOLDS ? worst : exit;
    }
    if (console.json()) {
      console.print(
          Node.Mapping.EMPTY
              .with("holds", Node.of(worst == Exit.HOLDS))
              .with("run_id", Runs.id(workflow.folder()))
              .with("run_dir", workflow.folder().toString())
              .with("stages", Node.of(stages, each -> each)));
    }
    return worst;
  }

  private Exit verify(Path named, Console console, Consumer<Node> json) {
    RunAudit.Depth depth =
        recordsOnly.getAsBoolean() ? RunAudit.Depth.RECORDS : RunAudit.Depth.DATA;
    Result<AuditReport> result = audit(console, named, depth);
    AuditReport report = result.value().orElse(null);
    if (report == null) {
      return console.report(result.diagnostics());
    }
    if (console.json()) {
      console.reportOrDefer(report.diagnostics());
      json.accept(AuditSummary.json(report, console.host().resolve(named).normalize(), depth));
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

  static Result<AuditReport> audit(Console console, Path folder, RunAudit.Depth depth) {
    Auditor auditor = new Auditor(console.host(), folder);
    return ProgressLine.showing(
        console, () -> AuditSummary.progress(auditor.progress()), () -> auditor.audit(depth));
  }

  /**
   * Returns an existing folder as it is, even if damaged. Otherwise looks the name up as a run. If
   * that fails, returns the name unchanged, and the audit reports the error.
   */
  private Path find(Host host) {
    return Reads.isDirectory(host.resolve(folder.get()))
        ? folder.get()
        : RunnerException.catching(
                "",
                () ->
                    Runs.find(
                        profile.file(host),
                        profile.options(null),
                        Optional.of(folder.get().toString())))
            .value()
            .orElse(folder.get());
  }
}
