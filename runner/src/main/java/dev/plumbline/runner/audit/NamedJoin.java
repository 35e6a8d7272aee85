package dev.plumbline.runner.audit;

import dev.plumbline.compiler.PlanReader;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.joins.AttemptJoin;
import dev.plumbline.joins.Chain;
import dev.plumbline.joins.ReadinessJoin;
import dev.plumbline.joins.ShardJoin;
import dev.plumbline.joins.WinnerJoin;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.state.RunManifest;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The four joins, on files that the user names. No path inside a record is opened. */
public enum NamedJoin {
  SHARDS("PLAN RUN_MANIFEST SHARD..."),
  ATTEMPT("PLAN ATTEMPT"),
  READINESS("PLAN ATTEMPT READINESS"),
  WINNER("PLAN ATTEMPT CLIENT_RESULT CANDIDATE WINNER [REJECTS] [LEFT_OUT]");

  private final String usage;

  NamedJoin(String usage) {
    this.usage = usage;
  }

  /** The files that it takes, in order. */
  public String usage() {
    return usage;
  }

  /**
   * Whether the join takes this many files. A list with no shard is accepted here, and the join
   * refuses it.
   */
  public boolean takes(int files) {
    int named = usage.split(" ", -1).length;
    return this == SHARDS
        ? files >= 2
        : files == named || (this == WINNER && files >= named - 2 && files < named);
  }

  /** The check that this join can make only if it is given the shard's other attempts. */
  public Optional<String> needsOtherAttempts() {
    return switch (this) {
      case ATTEMPT -> Optional.of("that the attempt follows the shard's earlier ones");
      case WINNER -> Optional.of("that no later attempt has overtaken the winner");
      case SHARDS, READINESS -> Optional.empty();
    };
  }

  /**
   * Validates each file separately and reports all errors. Runs the join only if every file is
   * valid.
   */
  public List<Diagnostic> run(Host host, List<Path> files, List<Path> otherAttempts) {
    Reader read = new Reader(host, files, new ArrayList<>());
    Supplier<StoredPlan> plan = read.next(Limits.PLAN, PlanReader::read);
    List<Result<Recorded<AttemptManifest>>> others =
        otherAttempts.stream()
            .map(file ->
                Sources.readRegular(host, file, AttemptManifest.FORMAT.limits())
                    .then(AttemptManifest.FORMAT::read))
            .toList();
    Supplier<List<Recorded<AttemptManifest>>> history =
        () -> others.stream().map(Result::orElseThrow).toList();
    Supplier<Result<?>> join =
        switch (this) {
          case SHARDS -> {
            var run = read.next(RunManifest.FORMAT);
            var shards = files.stream().skip(2).map(_ -> read.next(ShardManifest.FORMAT)).toList();
            yield () ->
                ShardJoin.join(plan.get(), run.get(), shards.stream().map(Supplier::get).toList());
          }
          case ATTEMPT -> {
            var attempt = read.next(AttemptManifest.FORMAT);
            yield () ->
                others.isEmpty()
                    ? AttemptJoin.join(plan.get(), attempt.get())
                    : AttemptJoin.join(plan.get(), attempt.get(), history.get());
          }
          case READINESS -> {
            var attempt = read.next(AttemptManifest.FORMAT);
            var first = read.next(AttemptReadiness.FORMAT);
            yield () -> ReadinessJoin.join(plan.get(), attempt.get(), first.get());
          }
          case WINNER -> {
            var attempt = read.next(AttemptManifest.FORMAT);
            var result = read.next(ClientResult.FORMAT);
            var candidate = read.next(CandidateOutputManifest.FORMAT);
            var winner = read.next(ShardWinner.FORMAT);
            // One further file is the list of rejects, unless the plan has `keep`.
            int lists = files.size() - read.results.size();
            boolean hasLeftOut = lists == 2 || (lists == 1 && read.hasKeep());
            var rejects = lists > (hasLeftOut ? 1 : 0) ? read.next(RejectManifest.FORMAT) : null;
            var leftOut = hasLeftOut ? read.next(LeftOut.FORMAT) : null;
            yield () -> {
              Chain chain =
                  new Chain(
                      attempt.get(),
                      result.get(),
                      candidate.get(),
                      winner.get(),
                      rejects == null ? null : rejects.get(),
                      null,
                      leftOut == null ? null : leftOut.get());
              return others.isEmpty()
                  ? WinnerJoin.join(plan.get(), chain)
                  : WinnerJoin.join(plan.get(), chain, history.get());
            };
          }
        };
    List<Diagnostic> fileErrors =
        Stream.concat(read.results.stream(), others.stream())
            .flatMap(result -> result.diagnostics().stream())
            .toList();
    return fileErrors.isEmpty()
        ? join.get().diagnostics().stream().map(NamedJoin::withAttemptListHint).toList()
        : fileErrors;
  }

  /** The user chose these files, so a wrong list is more likely than damage. */
  private static Diagnostic withAttemptListHint(Diagnostic found) {
    return found.code() == Code.ATTEMPT_SEQUENCE
        ? new Diagnostic(
            found.code(),
            found.message(),
            found.location(),
            "check that `--attempts` has all the attempts of this shard, and no others; if so, "
                + found.help(),
            found.related())
        : found;
  }

  /**
   * Reads the files in order. The suppliers that it returns may be used only if all files are
   * valid.
   */
  private record Reader(Host host, List<Path> files, List<Result<?>> results) {
    boolean hasKeep() {
      return results.getFirst().value().orElse(null) instanceof StoredPlan stored
          && !stored.plan().keep().keepsAll();
    }

    <T> Supplier<Recorded<T>> next(RecordFormat<T> format) {
      return next(format.limits(), format::read);
    }

    <T> Supplier<T> next(Limits limits, Function<Source, Result<T>> parse) {
      Result<T> result = Sources.readRegular(host, files.get(results.size()), limits).then(parse);
      results.add(result);
      return result::orElseThrow;
    }
  }
}
