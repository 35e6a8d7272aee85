package dev.plumbline.runner.reuse;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.UnpinnedFiles;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.history.Totals;
import dev.plumbline.journal.Usage;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reuse.Definition;
import dev.plumbline.reuse.Doubts;
import dev.plumbline.reuse.Offer;
import dev.plumbline.runner.locking.python.PluginTimes;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.PlanInputs;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.saved.ContextFiles;
import dev.plumbline.runner.saved.Offers;
import dev.plumbline.runner.saved.WorkFolders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.text.SecretNames;
import dev.plumbline.text.SecretValues;
import dev.plumbline.text.Words;
import dev.plumbline.wire.BuilderText;
import dev.plumbline.wire.Declarations;
import dev.plumbline.wire.Preparation;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Compares a plan with an earlier run in all that the pins do not cover. */
final class Unproved {
  private final Host host;
  private final Consumer<String> progress;
  private final ResolvedPlan plan;
  private final PlanInputs inputs;
  private final UnpinnedFiles unpinned;
  private final UnpinnedTimes times;
  private final Map<String, Instant> codeTimes;

  /**
   * Both runs, with what their code declares. {@code now} also has what has or may have changed.
   */
  record Comparison(Definition earlier, Definition now) {}

  Unproved(
      Host host,
      RunFiles.Contents files,
      Options options,
      Compiled compiled,
      Consumer<String> progress)
      throws RunnerException {
    this.host = host;
    this.progress = progress;
    this.plan = compiled.plan();
    this.inputs = PlanInputs.of(plan, compiled.documents());
    this.unpinned = UnpinnedFiles.of(files.authored(), files.lock(), options);
    this.times = UnpinnedTimes.of(host, unpinned.paths(), plan);
    this.codeTimes = PluginTimes.of(host, plan, inputs.definition().builder());
  }

  Definition definition() {
    return inputs.definition();
  }

  Preparation preparation() {
    return inputs.preparation();
  }

  Comparison compare(Run run, Definition earlier, List<Offer> offers) throws RunnerException {
    Definition unchanged = inputs.definition();
    Optional<Declarations.Reply> own =
        unchanged.runsCode() || unchanged.graph() == null
            ? ask(unchanged, inputs.preparation())
            : Optional.empty();
    Definition now =
        withGraph(unchanged, own)
            .withChangedFiles(times.since(startOf(run), _ -> true))
            .withChangedCode(changedCode(run));
    Definition before = earlier;
    if (earlier.graph() == null && earlier.runsCode()) {
      List<AbsolutePath> wheels = run.wheels().stream().map(ArtifactReference::path).toList();
      before =
          withGraph(
              earlier,
              ask(earlier, new WorkerMessages(run.plan(), earlier.builder()).preparation(wheels)));
    }
    ContextFiles context = contextOf(run, earlier, offers);
    return new Comparison(
        before,
        now.withDoubts(context.changed())
            .withDoubts(context.unknown())
            .withDoubts(codeDoubts(now, own))
            .withDoubts(Doubts.ofCutAnswers(run.plan(), plan, cutColumns(run)))
            .withDoubts(Doubts.ofServices(now)));
  }

  /**
   * Why an ended run of the same files may not have the rows that they give now. A plain run is
   * known by its services' addresses and commands, but a run that reuses rows has promised more, if
   * the user has asked for that: {@code isStrict}.
   */
  Optional<String> whyOutdated(Run run, boolean isStrict) throws RunnerException {
    boolean reuses = isStrict && run.plan().reuse() != null;
    // Until a run has ended, its own programs may write the files in their arguments.
    Optional<String> touched =
        Stream.concat(
                times.since(endOf(run), touch -> reuses || touch.isSurelyInput()).values().stream()
                    .map(edit -> edit.path().text()),
                changedCode(run).keySet().stream())
            .findFirst()
            .map(path -> Words.fill("`{}` has no pin, and has been touched since", path));
    // A run that has stopped continues, as it would after a time limit. Else its paid rows would be
    // lost.
    if (touched.isPresent()
        || new RunSession(host, run, null).readRecords().state() != RunState.SUCCEEDED) {
      return touched;
    }
    Definition now = inputs.definition();
    Map<String, String> doubts = new TreeMap<>(reuses ? Doubts.ofServices(now) : Map.of());
    if (doubts.isEmpty() && now.runsCode()) {
      Optional<Declarations.Reply> own = ask(now, inputs.preparation());
      doubts.putAll(codeDoubts(withGraph(now, own), own));
    }
    if (doubts.isEmpty() && !now.contextColumns().isEmpty()) {
      Offers offers = new Offers(worker(), run, now.builder());
      ContextFiles context =
          contextOf(run, now, offers.below(plan.invocation().authored().numRecords()));
      doubts.putAll(context.changed());
      doubts.putAll(reuses ? context.unknown() : Map.of());
    }
    return doubts.entrySet().stream()
        .findFirst()
        .map(each -> Words.fill("`{}` may differ, since {}", each.getKey(), each.getValue()));
  }

  private List<String> cutColumns(Run run) throws RunnerException {
    RunSession session = new RunSession(host, run, null);
    return Totals.of(session.history(session.readRecords())).usage().columns().stream()
        .filter(column -> column.cut() > 0)
        .map(Usage.Answers::column)
        .toList();
  }

  private Map<String, String> codeDoubts(Definition now, Optional<Declarations.Reply> own) {
    return Doubts.ofCode(
        now, own.map(Declarations.Reply::doubts).orElse(null), unpinned.recipeDoubt().orElse(null));
  }

  private ContextFiles contextOf(Run run, Definition definition, List<Offer> offers)
      throws RunnerException {
    return ContextFiles.of(worker(), definition, offers, startOf(run), unpinned.folder());
  }

  private Map<String, Instant> changedCode(Run run) {
    Map<String, Instant> changed = new TreeMap<>(codeTimes);
    changed.values().removeIf(startOf(run)::isAfter);
    return changed;
  }

  /** A plugin may have been edited since the lock, so what its code says now counts. */
  private static Definition withGraph(Definition run, Optional<Declarations.Reply> reply) {
    return reply.map(each -> run.withGraph(each.graph())).orElse(run);
  }

  /** Empty if the code no longer runs, as when a file that an earlier recipe has read is gone. */
  private Optional<Declarations.Reply> ask(Definition run, Preparation preparation)
      throws RunnerException {
    progress.accept("asking the builder's code what it reads");
    BuilderText builder = new WorkerMessages(run.plan(), run.builder()).builderText();
    return Optional.ofNullable(
        worker()
            .call(Declarations.COMMAND, new Declarations(preparation, builder, keys()))
            .reply());
  }

  /** A function may read these variables in a job, since a new key gives the same rows. */
  private List<String> keys() {
    return host.environment().entrySet().stream()
        .filter(each ->
            SecretNames.isSecretName(each.getKey()) && SecretValues.looksRandom(each.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private PythonWorker worker() {
    return PythonWorker.of(host, plan);
  }

  private static Instant startOf(Run run) {
    return run.manifest().createdAt().instant();
  }

  private static Instant endOf(Run run) throws RunnerException {
    Instant end = startOf(run);
    for (PlannedShard shard : run.plan().shards()) {
      for (RelativePath attempt : new WorkFolders(run, shard).attempts()) {
        end =
            run.records()
                .value(AttemptManifest.FORMAT, attempt.resolve(RunFolder.VERDICT))
                .map(verdict -> verdict.updatedAt().instant())
                .filter(end::isBefore)
                .orElse(end);
      }
    }
    return end;
  }
}
