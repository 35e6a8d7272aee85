package dev.plumbline.checks.policy.serving;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.TensorParallel;
import dev.plumbline.config.Topology;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.fit.Fit;
import dev.plumbline.fit.Throughput;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks that one deployment's model fits on its GPUs, and suggests changes if it does not. */
public record FitChecks(Intent intent, ObservedEnvironment observed, int index, Findings findings) {
  private static final int MAX_STAGES = 64;

  /**
   * The configured size, or the one that {@code auto} or {@code throughput} stands for.
   *
   * @param kept replaces the choice of {@code throughput}, if the model still fits at that size
   */
  public int tensorParallel(@Nullable Integer kept) {
    Topology topology = deployment().value().topology();
    if (!(topology.tensorParallel() instanceof TensorParallel.Word word)
        || intent.gpusPerNode().value() == 0) {
      return topology.tensorParallelOr(1);
    }
    Fit fit = observed.fit(intent, index).orElse(null);
    List<Integer> suitable = fit == null ? List.of() : suitableSizes(fit);
    if (fit != null && !suitable.isEmpty()) {
      return switch (word) {
        case AUTO -> suitable.getFirst();
        case THROUGHPUT ->
            kept != null && suitable.contains(kept) ? kept : Throughput.fastest(fit, suitable);
      };
    }
    if (fit != null && fit.budget() instanceof MemoryBudget.Estimate) {
      report(
              Code.TP_AUTO,
              size(),
              "`{}` finds no size up to {} that leaves the model room to spare",
              Words.of(word),
              Words.count(gpus(), "GPU"))
          .help("{}", suggestFixes(fit.on(sizes(fit, Fit::divides).getLast())));
    } else if (observed.isFinal() || staysUnknown(fit)) {
      report(
              Code.TP_AUTO,
              size(),
              "`{}` cannot choose a size: {}",
              Words.of(word),
              fit != null && fit.budget() instanceof MemoryBudget.Unknown(String reason)
                  ? reason
                  : "the lock has no vLLM model size for this deployment")
          .help("write the number of GPUs");
    }
    findings.markInvalid(size());
    return 1;
  }

  private List<Integer> suitableSizes(Fit fit) {
    return sizes(fit, each -> each.hasRoomToSpare() && each.brokenBlock().isEmpty());
  }

  /**
   * Whether a lock would also give no estimate. A machine that cannot see the cluster may only lack
   * the GPU's type.
   */
  private boolean staysUnknown(@Nullable Fit fit) {
    return fit == null
        ? kind().memory(deployment().value().server(), null).isEmpty()
        : fit.gpu() != null || observed.cluster() != null || !intent.platform().usesSlurm();
  }

  public void check() {
    observed
        .fit(intent, index)
        .ifPresent(fit ->
            fit.failure()
                .ifPresentOrElse(
                    failure -> reportFailure(fit, failure), () -> reportWarnings(fit)));
  }

  private void reportFailure(Fit fit, Fit.Failure failure) {
    switch (failure) {
      case Fit.Indivisible(long count, String things) ->
          report(
                  Code.TP_DIVIDES_MODEL,
                  size(),
                  "`tensor_parallel` {} cannot split the model's {} {}",
                  fit.tensorParallel(),
                  count,
                  things)
              .help(
                  "use {}",
                  Words.or(
                      orElse(
                          sizes(fit, each -> each.failure().isEmpty()), sizes(fit, Fit::divides))));
      case Fit.TooHeavy(double weights, double budget) ->
          report(
                  Code.FIT_WEIGHTS,
                  size(),
                  "at `tensor_parallel` {}, the weights take {} of each GPU, and vLLM can claim at most {}",
                  fit.tensorParallel(),
                  gib(weights),
                  gib(budget))
              .help("{}", suggestFixes(fit));
      case Fit.TooLong(long context, double need, double room) ->
          report(
                  Code.FIT_CONTEXT,
                  contextOrSize(),
                  "a context of {} tokens takes {} of each GPU, and the weights leave at most {}",
                  context,
                  gib(need),
                  gib(room))
              .help("{}", suggestFixes(fit));
    }
  }

  private void reportWarnings(Fit fit) {
    fit.brokenBlock()
        .ifPresent(width ->
            report(
                    Code.FIT_BLOCKS,
                    size(),
                    "at `tensor_parallel` {}, an expert is {} wide, which is no whole number of FP8 blocks",
                    fit.tensorParallel(),
                    width)
                .help(
                    "set `server.enable_expert_parallel`, or use a size that keeps blocks whole; only some vLLM versions pad them"));
    if (fit.budget() instanceof MemoryBudget.Estimate estimate
        && estimate.verdict() != MemoryBudget.Verdict.FITS) {
      report(
              Code.FIT_TIGHT,
              contextOrSize(),
              "{}: about {} of each GPU are left for the KV cache, and a context of {} tokens takes {}",
              estimate.verdict() == MemoryBudget.Verdict.TIGHT
                  ? "memory is tight"
                  : "the server is unlikely to start",
              Words.gibibytes(Math.max(0, estimate.pool())),
              estimate.context(),
              Words.gibibytes(estimate.request()))
          .help("{}", suggestFixes(fit));
    } else if (fit.budget() instanceof MemoryBudget.Estimate estimate
        && Throughput.of(fit).orElseThrow().isCacheSmall()) {
      int best = Throughput.fastest(fit, orElse(suitableSizes(fit), List.of(fit.tensorParallel())));
      report(
              Code.FIT_SMALL_CACHE,
              size(),
              "at `tensor_parallel` {}, the weights take {} of each GPU and leave about {} for the KV cache, so few requests can run at once",
              fit.tensorParallel(),
              Words.gibibytes(estimate.weights()),
              Words.gibibytes(estimate.pool()))
          .help(
              "{}",
              best > fit.tensorParallel()
                  ? "set `tensor_parallel` to `throughput`, which chooses " + best
                  : "give each replica more or larger GPUs, or use a quantised model");
    }
  }

  /** Lists the changes that would each be enough to make the model fit. */
  private String suggestFixes(Fit fit) {
    List<String> fixes = new ArrayList<>();
    List<Integer> withSpareMemory = sizes(fit, Fit::hasRoomToSpare);
    if (!withSpareMemory.isEmpty()) {
      fixes.add("set `tensor_parallel` to " + Words.or(withSpareMemory));
    }
    fit.roomyContext()
        .or(() -> fit.tightContext().filter(_ -> fit.failure().isPresent()))
        .flatMap(
            tokens -> kind().option(ServerKind.Setting.CONTEXT).map(flag -> flag + "=" + tokens))
        .ifPresent(argument -> fixes.add("give `extra_args` `" + argument + "`"));
    if (!fixes.isEmpty()) {
      return String.join(", or ", fixes);
    }
    Fit widest = fit.on(sizes(fit, Fit::divides).getLast());
    if (widest.tensorParallel() > fit.tensorParallel() && widest.failure().isEmpty()) {
      return "set `tensor_parallel` to " + widest.tensorParallel();
    }
    boolean isShared = deployment().value().resources().gpusPerNode() != null;
    if (isShared || !intent.platform().usesSlurm()) {
      return isShared
          ? "give this deployment more of the node's GPUs, for example in a `pool` where the models take turns, or use a smaller or quantised model"
          : "use more or larger GPUs, or a quantised model";
    }
    return IntStream.rangeClosed(fit.stages(), MAX_STAGES)
        .filter(nodes -> widest.across(nodes).hasRoomToSpare())
        .mapToObj(nodes ->
            "set `tensor_parallel` to "
                + widest.tensorParallel()
                + ", and both `nodes_per_replica` and `resources.nodes` to "
                + nodes)
        .findFirst()
        .orElse("use more or larger GPUs, or a quantised model");
  }

  private List<Integer> sizes(Fit fit, Predicate<Fit> suits) {
    return Topology.divisors(Math.max(1, gpus())).stream()
        .filter(size -> suits.test(fit.on(size)))
        .toList();
  }

  /** Reports a finding that depends on every input of the estimate. */
  private Findings.Finding report(Code code, Place place, String message, Object... arguments) {
    return findings
        .report(code, place, message, arguments)
        .beside(deployment().at("model"), "this is the model")
        .showing(
            code == Code.TP_DIVIDES_MODEL ? Place.nowhere() : intent.profile().at("gpu_memory"),
            "this is each GPU's memory")
        .showing(
            kind()
                .setting(ServerKind.Setting.MEMORY_SHARE, deployment())
                .filter(_ -> code != Code.TP_DIVIDES_MODEL)
                .map(Located::place)
                .orElseGet(Place::nowhere),
            "vLLM may claim this share of it")
        .given(
            deployment().at("topology"),
            deployment().at("resources", "gpus_per_node"),
            deployment().at("server", "type"))
        .given(
            code == Code.TP_DIVIDES_MODEL
                ? List.of()
                : List.of(
                    deployment().at("server", "extra_args"), intent.gpusPerNode().place(),
                    intent.profile().at("gpu_type"), intent.profile().at("gpu_memory")));
  }

  private Place contextOrSize() {
    return kind()
        .setting(ServerKind.Setting.CONTEXT, deployment())
        .map(Located::place)
        .orElseGet(this::size);
  }

  private Place size() {
    return deployment().at("topology", "tensor_parallel");
  }

  private int gpus() {
    return requireNonNullElse(
        deployment().value().resources().gpusPerNode(), intent.gpusPerNode().value());
  }

  private ServerKind kind() {
    return ServerKind.of(deployment().value().server());
  }

  private Located<Deployment> deployment() {
    return intent.deployments().get(index);
  }

  private static List<Integer> orElse(List<Integer> best, List<Integer> otherwise) {
    return best.isEmpty() ? otherwise : best;
  }

  private static String gib(double bytes) {
    return Words.gibibytes(Math.round(bytes / (1 << 20)));
  }
}
