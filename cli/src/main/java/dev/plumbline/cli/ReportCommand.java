package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.audit.AuditReport;
import dev.plumbline.audit.RunAudit;
import dev.plumbline.cli.report.BenchmarkPage;
import dev.plumbline.cli.report.Page;
import dev.plumbline.cli.report.PlanPage;
import dev.plumbline.cli.report.RunPage;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.benchmark.Benchmarks;
import dev.plumbline.runner.locking.Purpose;
import dev.plumbline.runner.locking.StagesLocker;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.protocol.HistoryReader;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.saved.DataOverview;
import dev.plumbline.runner.stages.StageFacts;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.stages.Workflows;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

final class ReportCommand implements Command {
  private final Syntax syntax =
      new Syntax("Write one HTML page about a plan, a run or a benchmark. It needs no network.");
  private final Supplier<Optional<String>> name =
      syntax.optionalParameter(
          "WHAT",
          text -> text,
          "A saved plan, or a run or benchmark by its file, id or folder. Default: the latest run.");
  private final Supplier<Optional<Path>> output =
      syntax.option("-o --output", "FILE", Path::of, "Default: ID.html in the current folder.");
  private final BooleanSupplier recordsOnly =
      syntax.flag("--records-only", "Do not read a run's data files, and so show no rows.");
  private final Supplier<Optional<String>> stage = RunName.stage(syntax);
  private final ProfileArguments profile = new ProfileArguments(syntax);

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    return console.finish(
        page(console).then(page -> RunnerException.catching("", () -> write(console.host(), page))),
        file -> Words.fill("wrote {}\n", file),
        file ->
            Node.Mapping.EMPTY.with("report", console.host().resolve(file).normalize().toString()));
  }

  /**
   * An id is looked up as a run id first. For a run file that has not been submitted, the page
   * shows its plan.
   */
  private Result<Page> page(Console console) {
    ProfileFile profiles = profile.file(console.host());
    Benchmarks benchmarks = new Benchmarks(profiles, profile.options(null));
    Path path = Path.of(name.get().orElse(""));
    RunFiles files = new RunFiles(profiles, path, null);
    Optional<Result<StoredPlan>> saved = files.savedPlan();
    if (saved.isPresent()) {
      return saved.get().map(PlanPage::of);
    }
    Result<Optional<Path>> workflow =
        RunnerException.catching(
            "", () -> Workflows.find(profiles, profile.options(null), name.get(), null));
    if (StagesLocker.hasStages(files) || workflow.value().flatMap(found -> found).isPresent()) {
      return workflow.then(folder -> ofStages(console, folder.orElseThrow()));
    }
    boolean isFile = Reads.isRegularFile(console.host().resolve(path));
    boolean isBenchmark = name.get().filter(benchmarks::has).isPresent();
    Result<Path> run =
        RunnerException.catching("", () -> Runs.find(profiles, profile.options(null), name.get()));
    if (isBenchmark && (isFile || run.value().isEmpty())) {
      return benchmarks
          .find(name.get().orElseThrow())
          .then(found ->
              RunnerException.catching("", () -> BenchmarkPage.of(benchmarks.analyze(found))));
    }
    return isFile && run.value().isEmpty()
        ? (files.hasLock()
                ? files.compile(profile.options(null))
                : RunArguments.compile(files, profile.options(null), Purpose.REFRESH, console))
            .map(compiled -> PlanPage.of(compiled.stored()))
        : run.then(folder -> ofRun(console, folder, List.of()));
  }

  /** The page of the current stage, with the yield of all stages up to it. */
  private Result<Page> ofStages(Console console, Path folder) {
    return RunnerException.catching(
            "",
            () -> {
              StagesDisplay whole =
                  new StagesDisplay(console, new WorkflowSession(console.host(), folder), false);
              RunId last =
                  (stage.get().isPresent() ? whole.stage(stage.get().get()) : whole.current())
                      .session()
                      .run()
                      .plan()
                      .runId();
              List<RunId> runs = whole.session().runs();
              return ofRun(
                  console,
                  whole.session().folderOf(last),
                  StageFacts.of(whole.session(), runs.subList(0, runs.indexOf(last) + 1)));
            })
        .then(page -> page);
  }

  /** The folder may be a copy of a run, or a run that data-designer-slurm (DDS) wrote. */
  private Result<Page> ofRun(Console console, Path folder, List<StageFacts> stages) {
    RunAudit.Depth depth =
        recordsOnly.getAsBoolean() ? RunAudit.Depth.RECORDS : RunAudit.Depth.DATA;
    return RunnerException.catching(
        "",
        () -> {
          StoredPlan stored = Plans.in(console.host(), folder);
          AuditReport audit =
              RunnerException.valueOrThrow(VerifyCommand.audit(console, folder, depth));
          Optional<RunSession> session =
              ifReadable(() ->
                  new RunSession(console.host(), Run.open(stored, DiskStore.at(folder)), null));
          Optional<CollectionResult> result =
              session.flatMap(each -> ifReadable(each::result)).flatMap(merged -> merged);
          return new RunPage(
                  stored,
                  new HistoryReader(stored.plan(), new Records(DiskStore.at(folder))).read(),
                  session
                      .flatMap(each -> ifReadable(each::readRecords))
                      .map(Status::of)
                      .orElse(null),
                  result,
                  session
                      .filter(_ -> !recordsOnly.getAsBoolean())
                      .map(each ->
                          ProgressLine.showing(
                              console,
                              () -> "plumb: reading the rows",
                              () ->
                                  RunnerException.catching(
                                      "",
                                      () -> DataOverview.of(console.host(), each.run(), result)))),
                  stages,
                  audit,
                  depth)
              .page();
        });
  }

  /** Empty if the run has no Plumbline journal, or is too damaged. */
  private static <T> Optional<T> ifReadable(RunnerException.Work<T> read) {
    return RunnerException.catching("", read).value();
  }

  private Path write(Host host, Page page) throws RunnerException {
    Path file = output.get().orElse(Path.of(page.title() + ".html"));
    byte[] bytes = page.html().getBytes(UTF_8);
    try {
      if (Reads.isRegularFile(host.resolve(file))
          && Reads.size(host.resolve(file)) > 0
          && !file.toString().matches("(?i).*\\.html?")) {
        throw RunnerException.of(Code.UNWRITABLE, "`{}` exists, and is not an HTML page", file)
            .help("give `-o` a name that ends in `.html`");
      }
      AtomicFile.replace(host.resolve(file), bytes);
      return file;
    } catch (IOException failure) {
      throw RunnerException.unwritable(file, failure);
    }
  }
}
