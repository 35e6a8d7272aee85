package dev.plumbline.history;

import static java.util.Objects.requireNonNull;

import dev.plumbline.journal.ModelTime.Limit;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What limited an alias, in words.
 *
 * @param advice the change that would help; null if there is none
 */
public record Bottleneck(String cause, @Nullable String advice) {
  private static final String USE_AUTO = "set `invocation.model_concurrency` to `auto`";

  private static final double HALF_FULL = 0.5;
  private static final double MUCH_LOADING = 0.25;

  /**
   * For each open request. The first requests of a job all grow at once, and cause some in any
   * case.
   */
  private static final int MANY_PREEMPTIONS = 4;

  /** {@code all} has every alias of the run. */
  public static Bottleneck of(ModelUse use, List<ModelUse> all, ResolvedPlan plan) {
    boolean isHosted = plan.deploymentOf(use.alias()).isEmpty();
    boolean isAuto = plan.invocation().authored().concurrency().isAuto(use.alias());
    return switch (use.limit().limit()) {
      case SERVER ->
          use.isMeasured() && use.busy() < HALF_FULL
              ? new Bottleneck(
                  "the search for its concurrency, which takes most of a short job",
                  "give each job more records")
              : isHosted
                  ? new Bottleneck("the provider", null)
                  : new Bottleneck("its servers, which are full", whenFull(use, isAuto));
      case RATE_LIMIT ->
          isHosted
              ? new Bottleneck(
                  "the provider's rate limit",
                  "ask the provider for a higher limit, or deploy the model")
              : new Bottleneck(
                  "requests that its servers refuse with status 429", isAuto ? null : USE_AUTO);
      case TIMEOUT ->
          new Bottleneck(
              "requests that time out", "raise or remove the model's `timeout` in the builder");
      case CONCURRENCY ->
          isAuto
              ? new Bottleneck(
                  "the most open requests that the plan and the node's `ulimit -Hn` allow",
                  isHosted
                      ? "run more shards at once"
                      : "run more shards at once, each with fewer replicas")
              : new Bottleneck("its concurrency setting", USE_AUTO);
      case MAX_IN_FLIGHT_TASKS ->
          new Bottleneck(
              "the cap on records in progress",
              "remove `invocation.run_config.max_in_flight_tasks`");
      case CLIENT ->
          new Bottleneck(
              "the client's CPUs",
              use.limit().alias() != null
                  ? Words.fill(
                      "raise the concurrency of `{}`, since each worker needs one of its requests",
                      use.limit().alias())
                  : Words.fill(
                      "raise `client.cpus`, which is {}, if the node has more CPUs",
                      plan.client().authored().cpus()));
      case ONE_WORKER ->
          new Bottleneck(
              "the client's CPU, since the builder's plugins, `request_admission` or `otel_metrics_port` need a single worker",
              "give the job fewer replicas");
      case ALIAS -> waitingFor(requireNonNull(use.limit().alias()), use, all);
      case TURN -> new Bottleneck("the time without a server", null);
      case BATCHES ->
          new Bottleneck(
              "the batches in progress, since a step of the builder takes whole batches",
              "raise `max_concurrent_row_groups` in `invocation.run_config`");
      case OTHER_STEPS ->
          new Bottleneck(
              "steps that use no model, such as validators, tools and plugins",
              "make those steps faster, or give the job fewer replicas");
      case RECORDS ->
          new Bottleneck(
              "the number of records",
              isHosted || use.gpuHours().idle() == 0 || !use.turns().isEmpty()
                  ? null
                  : "give each job more records, or fewer GPUs");
    };
  }

  /** Full servers may still spend their time on starts, or on work that they have done before. */
  private static @Nullable String whenFull(ModelUse use, boolean isAuto) {
    ModelUse.GpuHours hours = use.gpuHours();
    if (use.turns().size() > use.jobs() && hours.loading() > MUCH_LOADING * hours.generating()) {
      return "much of its time goes to starts, so give each job more records, or the pool enough GPUs for all its models";
    }
    if (use.preemptions() <= MANY_PREEMPTIONS * use.openRequests() * use.jobs()) {
      return null;
    }
    return isAuto
        ? "its KV cache is often too small, so try a larger `tensor_parallel`"
        : "its KV cache is often too small, so " + USE_AUTO;
  }

  private static Bottleneck waitingFor(String alias, ModelUse idle, List<ModelUse> all) {
    String cause = Words.fill("the model `{}`", alias);
    boolean needsServers =
        all.stream()
            .anyMatch(other ->
                other.alias().equals(alias)
                    && other.deployment() != null
                    && other.limit().limit() == Limit.SERVER);
    if (idle.deployment() == null || !needsServers || !idle.turns().isEmpty()) {
      return new Bottleneck(cause, null);
    }
    return new Bottleneck(
        cause,
        Words.fill(
            "give `{}` and `{}` the same `resources.pool`, so that the jobs move GPUs to the one that has work",
            idle.alias(),
            alias));
  }
}
