package dev.plumbline.runner.runs;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Difference;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.compiler.PlanOutline;
import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.launch.BatchScripts;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.Addresses;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Processes;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Creates the run for a plan, or opens the run that the plan already has. Nothing is submitted
 * here.
 */
public record RunCreator(
    Host host, StoredPlan stored, Map<AbsolutePath, Node> documents, Addresses addresses) {
  public static RunCreator of(Host host, Compiled compiled) {
    return new RunCreator(host, compiled.stored(), compiled.documents(), compiled.addresses());
  }

  /** How closely an existing run with the plan's id must match the plan. */
  public enum Match {
    /** A reviewed plan: only the way in which its cluster was chosen may differ. */
    SAME_BUILD,
    SAME_WORK
  }

  /** A run, and whether it was there before. */
  public record Opened(Run run, boolean isNew) {}

  public BatchScripts scripts() {
    return scripts(stored);
  }

  private BatchScripts scripts(StoredPlan plan) {
    return new BatchScripts(plan, Schedulers.of(host, plan.plan()).cpus());
  }

  /** Opens or creates the run. After this, the plan is stored in the workspace. */
  public Result<Opened> open(Match match, Supplies supplies) {
    return RunnerException.catching(
            "",
            () -> {
              Opened opened = openOrCreate(match, supplies);
              connect(opened.run);
              return opened;
            })
        .then(opened ->
            Result.unlessErrors(opened.isNew ? siblingWarnings() : List.of(), () -> opened));
  }

  private Opened openOrCreate(Match match, Supplies supplies) throws RunnerException {
    ResolvedPlan plan = stored.plan();
    Path folder = Path.of(stored.folder().root().text());
    if (plan.pins() == null) {
      throw RunnerException.of(
              Code.RUN_UNREADY, "the plan has no pins, so its inputs could change unnoticed")
          .help("run `plumb lock`, and plan again");
    }
    StoredPlan first =
        Reads.exists(folder.resolve(RunFolder.PLAN))
            ? matching(Plans.in(host, folder), match)
            : stored;
    if (Runs.isRun(folder)) {
      return new Opened(Run.open(first, DiskStore.at(folder)), false);
    }
    supplies.requireSecrets(first.plan());
    requireReady(first.plan());
    requireAddresses(first.plan());
    PlanInputs inputs = PlanInputs.of(first.plan(), documents);
    supplies.provide(first.plan(), inputs.builder(), /* hasRunBefore= */ false);
    KeptServers.makeRoomFor(first.plan(), host);
    Optional<Run> run =
        Run.create(
            scripts(first), inputs.files(), DiskStore.at(folder), new Timestamp(Instant.now()));
    return run.isPresent()
        ? new Opened(run.get(), true)
        : openOrCreate(match, supplies); // Another process has just stored its plan.
  }

  /** Tells the run where its external servers are now. Its jobs notice that while they run. */
  public void connect(Run run) throws RunnerException {
    Journal journal = new Journal(run.records());
    if (!addresses.equals(Addresses.NONE) && !addresses.equals(journal.addresses())) {
      journal.append(
          new JournalEntry(
              new Timestamp(Instant.now()),
              new Processes(host).self(null),
              new Decision.Connect(addresses)));
    }
  }

  private void requireAddresses(ResolvedPlan plan) throws RunnerException {
    for (Deployment external : plan.externalDeployments()) {
      if (addresses.of(external).isEmpty() && plan.asks(external)) {
        throw RunnerException.of(
                Code.RUN_UNREADY,
                "a saved plan does not say where the external servers of `{}` are",
                external.modelAlias())
            .help("submit the run file, which has their `urls` and gives the same plan");
      }
    }
  }

  private StoredPlan matching(StoredPlan existing, Match match) throws RunnerException {
    if (existing.digest().equals(stored.digest())
        || (PlanCompiler.isSameRun(existing.plan(), stored.plan())
            && (match == Match.SAME_WORK
                || existing.plan().runtimeBundle().equals(stored.plan().runtimeBundle())))) {
      return existing;
    }
    throw RunnerException.of(
            Code.RUN_DIFFERS,
            "the run `{}` exists with another plan: {}",
            stored.plan().runId(),
            PlanOutline.of(existing).differencesTo(PlanOutline.of(stored)).stream()
                .map(Difference::toString)
                .collect(Collectors.joining("; ")))
        .help(
            "use another `--run-id`, or go on with the stored plan: `plumb retry {}`",
            stored.plan().runId());
  }

  private void requireReady(ResolvedPlan plan) throws RunnerException {
    Schedulers.of(host, plan).requireAvailable();
    if (!Folders.listIfAny(Path.of(plan.destination().root().text())).isEmpty()) {
      throw RunnerException.of(
              Code.OUTPUT_DESTINATION,
              "`{}` is not empty, and a merge replaces nothing",
              plan.destination().root())
          .help("move it away, or choose another `output.root`");
    }
  }

  /**
   * An edit makes a new run. Warns if older runs may still be using resources, or the latest may
   * have rows worth keeping.
   */
  private List<Diagnostic> siblingWarnings() {
    String id = stored.plan().runId().text();
    List<Path> others =
        Runs.named(stored.plan().workspace(), RunId.nameIn(id).orElse(id)).stream()
            .filter(folder -> !Runs.id(folder).equals(id))
            .toList();
    List<Diagnostic> warnings = new ArrayList<>();
    for (Path folder : others) {
      RunState state =
          RunnerException.catching(
                  "",
                  () -> new RunSession(host, Runs.open(host, folder), null).readRecords().state())
              .value()
              .orElse(RunState.CANCELLED);
      if (!state.isOver()
          || (state == RunState.FAILED
              && folder.equals(others.getLast())
              && stored.plan().reuse() == null)) {
        warnings.add(
            Diagnostic.about(
                "",
                Code.RUN_SIBLING,
                Words.fill(
                    "this is a new run, and `{}` of the same name is unfinished", Runs.id(folder)),
                state.isOver()
                    ? "that one has failed, and its rows are used only with `--reuse`"
                    : Words.fill(
                        "if that one is no longer wanted: `plumb cancel {}`", Shell.word(folder))));
      }
    }
    return warnings;
  }
}
