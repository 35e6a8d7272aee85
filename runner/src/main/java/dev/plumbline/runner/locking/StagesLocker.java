package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.compiler.Stage;
import dev.plumbline.compiler.draft.StageFile;
import dev.plumbline.compiler.draft.StageView;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.project.inputs.Seed;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.stages.Workflow;
import dev.plumbline.wire.Handover;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks and locks all the stages of a run file. Each is rehearsed on the rehearsed rows of the one
 * before, and its seed stays open.
 */
public record StagesLocker(RunFiles files, Options options, Consumer<String> progress) {
  /**
   * The stages, with a plan for each.
   *
   * @param written null if the lock was only read
   */
  public record Locked(
      Workflow workflow, List<Planned> plans, LockFile.@Nullable Written written) {}

  /**
   * A plan that is only for checking and showing, unless its stage is the first.
   *
   * @param followsSeed whether its number of records is that of a seed which is not made yet
   * @param isBounded whether that number is at most the plan's
   */
  public record Planned(Compiled compiled, boolean followsSeed, boolean isBounded) {}

  /** What became of one stage. {@code intent} is null if only its files were read. */
  private record Examined(
      Checked checked,
      @Nullable Lock lock,
      @Nullable Compiled plan,
      @Nullable Intent intent,
      Handover handover) {}

  private interface Examiner {
    Examined examine(Locker stage, Authored authored, Optional<Lock> previous, Link link);
  }

  /**
   * A recipe shows that it is a workflow only when it is run. Until it has a lock, see {@link
   * #isRevealedBy}.
   */
  public static boolean hasStages(RunFiles files) {
    return files
        .root()
        .filter(root ->
            StageFile.listsStages(root)
                || (StageFile.hasOnlyARecipe(root) && new LockFile(files).hasStages()))
        .isPresent();
  }

  /** Whether these findings about a single run show that its recipe is a workflow. */
  public static boolean isRevealedBy(List<Diagnostic> findings) {
    return findings.stream().anyMatch(each -> each.code() == Code.RECIPE_WORKFLOW);
  }

  public Checked check() {
    return walk(
            Purpose.CHECK,
            (stage, authored, previous, link) ->
                examined(stage.survey(Purpose.CHECK, authored, previous, link), null, List.of()))
        .checked;
  }

  /** Reads only the run file, its builders, the profile, the lock and any reviewed file. */
  public Checked checkOffline() {
    return walk(null, this::offline).checked;
  }

  /**
   * With {@code --lock}, this only reads. Otherwise the lock is written, if all stages compile with
   * it.
   */
  public Result<Locked> lock(Purpose purpose) {
    boolean onlyReads = files.namesLock() && purpose == Purpose.REFRESH;
    Walk walk =
        onlyReads
            ? walk(null, this::offline)
            : walk(
                purpose,
                (stage, authored, previous, link) -> {
                  Survey survey = stage.survey(purpose, authored, previous, link);
                  Result<Compiled> plan = stage.compile(authored, survey);
                  return examined(survey, plan.value().orElse(null), plan.diagnostics());
                });
    return Result.unlessErrors(walk.checked.diagnostics(), () -> requireNonNull(walk.workflow))
        .then(workflow ->
            RunnerException.catching(
                "",
                () ->
                    new Locked(
                        workflow, walk.plans, onlyReads ? null : save(workflow, walk.plans))));
  }

  private LockFile.Written save(Workflow workflow, List<Planned> plans) throws RunnerException {
    Map<String, Lock> locks = new TreeMap<>();
    for (int i = 0; i < plans.size(); i++) {
      new Locker(files, options, progress).keepDocuments(plans.get(i).compiled);
      locks.put(
          workflow.names().get(i),
          Json.bind(Lock.SHAPE, workflow.stages().get(i).lock()).orElseThrow());
    }
    return new LockFile(files).write(Lock.BY_STAGE.write(locks));
  }

  private static Examined examined(
      Survey survey, @Nullable Compiled plan, List<Diagnostic> ofPlan) {
    List<Diagnostic> found =
        Stream.concat(
                survey.checked().diagnostics().stream().map(Diagnostic::strict), ofPlan.stream())
            .toList();
    return new Examined(
        new Checked(found, survey.checked().skipped()),
        survey.lock().orElse(null),
        plan,
        survey.intent(),
        survey.handover());
  }

  private Examined offline(Locker stage, Authored authored, Optional<Lock> lock, Link link) {
    if (lock.isEmpty()) {
      Checked checked =
          PlanCompiler.check(authored, files.folder(), files.host().completing(stage.options()));
      if (checked.holds() && files.hasLock()) {
        checked =
            new Checked(
                List.of(
                    Diagnostic.about(
                        files.lock().toString(),
                        Code.STAGE_INVALID,
                        "the lock lacks one of the stages",
                        "run `plumb lock`")),
                List.of());
      }
      return new Examined(checked, null, null, null, Handover.UNKNOWN);
    }
    Result<Compiled> plan =
        new RunFiles.Contents(
                authored,
                new Source(
                    files.lock().toString(), Canonical.PRETTY.bytes(Lock.SHAPE.write(lock.get()))))
            .compile(stage.options(), null);
    return new Examined(
        new Checked(plan.diagnostics(), List.of()),
        lock.get(),
        plan.value().orElse(null),
        null,
        Handover.UNKNOWN);
  }

  /** {@code workflow} is null unless every stage has a plan. */
  private record Walk(Checked checked, @Nullable Workflow workflow, List<Planned> plans) {
    static Walk refused(List<Diagnostic> diagnostics) {
      return new Walk(new Checked(diagnostics, List.of()), null, List.of());
    }
  }

  /** {@code purpose} is null if nothing may be inspected. */
  private Walk walk(@Nullable Purpose purpose, Examiner examiner) {
    Result<Authored> read = files.authored();
    Result<Map<String, Lock>> previous =
        read.and(
            new Locker(files, options, progress)
                .previous(requireNonNullElse(purpose, Purpose.CHECK)),
            (_, locks) -> locks);
    if (previous.value().isEmpty()) {
      return Walk.refused(previous.diagnostics());
    }
    Map<String, Source> neighbours = new TreeMap<>();
    Authored authored = read.orElseThrow().recording(neighbours);
    Map<String, Lock> locks = previous.orElseThrow();
    Findings findings = new Findings();
    Place root = Loader.authored(authored.run(), findings);
    List<LockedRecipe.Stage> ofRecipe = List.of();
    if (!findings.hasErrors() && StageFile.hasOnlyARecipe(root)) {
      RecipeOutline outline =
          RecipeOutline.of(
              new Locker(files, options, progress), root, authored, locks.values(), purpose);
      if (outline.stages().isEmpty()) {
        return new Walk(outline.checked(), null, List.of());
      }
      ofRecipe = outline.stages();
    }
    if (!findings.hasErrors() && ofRecipe.isEmpty() && !StageFile.listsStages(root)) {
      return Walk.refused(
          List.of(
              Diagnostic.about(
                  files.run().toString(),
                  Code.STAGE_INVALID,
                  "this run file has no stages",
                  "leave out `--stage` and `--until`")));
    }
    StageFile file = StageFile.read(root, ofRecipe, findings);
    List<Optional<Stage.Seed>> reviewed =
        file.stages().stream()
            .map(stage ->
                stage
                    .reviewed(findings)
                    .filter(path -> findings.isValid(path.place()))
                    .flatMap(path -> reviewed(path, findings)))
            .toList();
    if (findings.hasErrors()) {
      return Walk.refused(findings.diagnostics());
    }

    StageFindings all = new StageFindings(file);
    List<Workflow.Step> steps = new ArrayList<>();
    List<Planned> plans = new ArrayList<>();
    List<List<String>> aliases = new ArrayList<>();
    Handover handover = null;
    OptionalLong bound = OptionalLong.empty();
    for (int index = 0; index < file.stages().size(); index++) {
      Identifier name = file.stages().get(index).name();
      StageView view = new StageView(file, new Stage(index, ofRecipe, null, List.of()));
      Stage.Seed seed =
          index == 0
              ? null
              : reviewed.get(index - 1).orElse(Stage.Seed.open(bound.orElseGet(view::enoughRows)));
      Stage stage = new Stage(index, ofRecipe, seed, List.of());
      Examined found =
          examiner.examine(
              new Locker(
                  files,
                  options.forStage(stage),
                  activity -> progress.accept(name + ": " + activity)),
              authored,
              Optional.ofNullable(
                  locks.getOrDefault(name.text(), purpose == null ? null : locks.get(""))),
              new Link(
                  handover == null || stage.isOpen() ? handover : handover.reviewed(),
                  index < file.stages().size() - 1));
      boolean followsSeed = stage.isOpen() && view.followsSeed();
      boolean isBounded = !followsSeed || bound.isPresent();
      all.add(index, found.checked);
      if (found.plan != null) {
        plans.add(new Planned(found.plan, followsSeed, isBounded));
        steps.add(
            new Workflow.Step(
                name,
                (Node.Mapping) Lock.SHAPE.write(requireNonNull(found.lock)),
                reviewed.get(index).orElse(null)));
      }
      if (found.intent != null && found.intent.aliases() != null) {
        aliases.add(found.intent.aliases().value());
      }
      handover = found.handover;
      bound = isBounded ? mostRows(found) : OptionalLong.empty();
    }
    if (aliases.size() == file.stages().size()) {
      file.checkAliases(aliases, findings);
    }
    return new Walk(
        all.and(findings.diagnostics()),
        plans.size() < file.stages().size()
            ? null
            : new Workflow(
                file.name(),
                authored.run(),
                authored.catalog(),
                neighbours,
                options.cluster(),
                options.hostnames(),
                ofRecipe,
                steps,
                Workflow.Request.PLAIN),
        plans);
  }

  /**
   * Empty if {@code expand} or the user's code may add rows. Such code leaves no rehearsed rows.
   */
  private static OptionalLong mostRows(Examined stage) {
    Intent intent = stage.intent;
    return intent == null
            || !stage.checked.holds()
            || !intent.shaping().expand().isEmpty()
            || stage.handover.rows() == null
        ? OptionalLong.empty()
        : OptionalLong.of(
            requireNonNullElse(
                intent.keep().value().rows(), intent.invocation().value().numRecords()));
  }

  private Optional<Stage.Seed> reviewed(Located<AuthoredPath> written, Findings findings) {
    try {
      Optional<AbsolutePath> path = written.value().resolve(files.folder());
      if (path.isEmpty()) {
        findings
            .report(Code.STAGE_INVALID, written.place(), "this path cannot be resolved")
            .help("write the whole path from `/`");
        return Optional.empty();
      }
      Seed seed =
          Seed.of(
              Path.of(path.get().text()),
              new Builder(Place.nowhere()),
              new ResultCache(files.host()));
      return Optional.of(new Stage.Seed(path.get(), seed.pin(), seed.rows().orElseThrow(), false));
    } catch (RunnerException exception) {
      exception.reportAt(written.place(), findings);
      return Optional.empty();
    }
  }
}
