package dev.plumbline.runner.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.Moves;
import dev.plumbline.contracts.Reject;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reuse.Definition;
import dev.plumbline.reuse.Judgement;
import dev.plumbline.reuse.Offer;
import dev.plumbline.reuse.ReuseChoice;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.Replanning;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.saved.Offers;
import dev.plumbline.runner.saved.SavedRows;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Plans a run that takes rows from the earlier run in the folder {@code source}.
 *
 * @param takesBest whether another run of the same name is taken instead, if that saves more
 */
public record Reusing(Host host, Path source, boolean takesBest, Consumer<String> progress) {
  /** The lock must be up to date. */
  public Result<Compiled> compile(RunFiles.Contents files, Options options) {
    return RunnerException.catching("", () -> plan(files, options)).then(plan -> plan);
  }

  private Result<Compiled> plan(RunFiles.Contents files, Options options) throws RunnerException {
    Result<Compiled> plain = files.compile(options, null);
    if (plain.value().isEmpty()) {
      return plain;
    }
    Compiled compiled = plain.orElseThrow();
    if (compiled.plan().pins() == null) {
      throw RunnerException.of(
              Code.RUN_UNREADY,
              "the plan has no pins, so nothing shows that its inputs are the same")
          .help("run `plumb lock`, and plan again");
    }
    progress.accept("verifying " + Runs.id(source));
    Run run = unlessDamaged(() -> Runs.open(host, source));
    RunSnapshot snapshot = unlessDamaged(() -> new RunSession(host, run, null).readRecords());

    Unproved unproved = new Unproved(host, files, options, compiled, progress);
    List<Path> others =
        ReuseHint.latestRuns(compiled.plan()).stream()
            .filter(each -> !each.equals(source))
            .toList();
    for (Path folder : Stream.concat(Stream.of(source), others.stream()).toList()) {
      Optional<Run> earlier = unlessUnusable(() -> Runs.open(host, folder));
      Optional<Result<Compiled>> again =
          earlier.flatMap(each -> new Replanning(files, options, compiled.plan()).of(each.plan()));
      if (again.isPresent()
          && unlessUnusable(
                  () -> continues(Runs.open(host, Runs.withCopies(folder).getLast()), unproved))
              .orElse(false)) {
        return again.get();
      }
    }
    if (!snapshot.state().isOver() && RunSession.shardsWithoutWinner(snapshot) > 0) {
      throw RunnerException.of(
              Code.REUSE_SOURCE,
              "the run `{}` has not ended, so its rows may still change",
              Runs.id(source))
          .help(
              "wait for it, or stop it with `plumb cancel {}`; its finished rows then count",
              Shell.word(source));
    }
    Reuse named = choose(run, compiled, unproved);
    return files.compile(options, takesBest ? best(named, others, compiled, unproved) : named);
  }

  /** Whether the command goes on with a run of the same files, as a repeated command must. */
  private boolean continues(Run run, Unproved unproved) throws RunnerException {
    RunState state = new RunSession(host, run, null).readRecords().state();
    boolean hasStopped = state == RunState.FAILED || state == RunState.CANCELLED;
    boolean isFromSource =
        requireNonNull(run.plan().reuse()).runId().toString().equals(Runs.id(source));
    // A run file names its latest run, which may be the one that this command has started.
    boolean isNamed = takesBest || run.plan().runId().text().equals(Runs.id(source));
    return (isFromSource || (isNamed && !hasStopped))
        && !(state.isOver() && unproved.whyOutdated(run, /* isStrict= */ true).isPresent());
  }

  /** Verifying takes time, so only the runs whose estimate could win are looked at. */
  private Reuse best(Reuse named, List<Path> others, Compiled plain, Unproved unproved)
      throws RunnerException {
    Reuse best = named;
    for (ReuseHint.Saving estimate : ReuseHint.savings(host, plain, others, /* atBest= */ true)) {
      if (estimate.requests() > best.savedRequests()) {
        progress.accept("verifying " + Runs.id(estimate.run()));
        Reuse other =
            unlessUnusable(() -> choose(Runs.open(host, estimate.run()), plain, unproved))
                .orElse(best);
        best = other.savedRequests() > best.savedRequests() ? other : best;
      }
    }
    return best;
  }

  /** Damage to a run that the user has not named does not stop the command. */
  private static <T> Optional<T> unlessUnusable(RunnerException.Work<T> read)
      throws RunnerException {
    try {
      return Optional.of(read.run());
    } catch (RunnerException exception) {
      if (exception.isTemporary()) {
        throw exception;
      }
      return Optional.empty();
    }
  }

  private Reuse choose(Run run, Compiled plain, Unproved unproved) throws RunnerException {
    ResolvedPlan plan = plain.plan();

    Definition earlier =
        unlessDamaged(() -> Definition.of(run.plan(), run.builder(), run.wheels()));
    Offers source = new Offers(PythonWorker.of(host, plan), run, earlier.builder());
    boolean hasOtherSeed = ReuseChoice.needsMatching(earlier, unproved.definition());
    List<Offer> offers =
        unlessDamaged(() -> {
          run.requireCode();
          return source.below((hasOtherSeed ? run.plan() : plan).records().length());
        });
    Unproved.Comparison both = unproved.compare(run, earlier, offers);
    progress.accept("comparing the rows of " + run.plan().runId());
    Moves moves =
        hasOtherSeed
            ? new Matching(host, both.earlier(), both.now()).match(offers, unproved.preparation())
            : new Moves(List.of());
    ReuseChoice choice = new ReuseChoice(both.earlier(), both.now(), offers, moves);
    Judging judging = new Judging(host, both.now());
    List<Reuse.Part> unjudged = choice.candidates().stream().filter(choice::needsJudging).toList();
    if (!unjudged.isEmpty()) {
      progress.accept("applying `keep` to the values of " + run.plan().runId());
    }
    Judgement judgement = judging.judge(unjudged, unproved.preparation());
    List<Reject> rejects = new SavedRows(host, run).allowedRejects();
    return judging.withTexts(
        choice.candidates(),
        texts -> choice.choose(run.stored().reference(), judgement, texts, rejects));
  }

  private <T> T unlessDamaged(RunnerException.Work<T> read) throws RunnerException {
    try {
      return read.run();
    } catch (RunnerException exception) {
      if (exception.isTemporary()
          || exception.code() == Code.RUN_FOREIGN
          || exception.code() == Code.CLIENT_PYTHON) {
        throw exception;
      }
      throw RunnerException.of(
              Code.REUSE_SOURCE,
              "the run `{}` is damaged, so it cannot be reused: {}",
              Runs.id(source),
              exception.reason())
          .help(
              "`plumb verify {}` names all the damage; restore its files, or leave out `--reuse`",
              Shell.word(source));
    }
  }
}
