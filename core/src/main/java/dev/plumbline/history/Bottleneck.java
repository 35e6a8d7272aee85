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

  /** {@code all} has every alias of the run. */
  public static Bottleneck of(ModelUse use, List<ModelUse> all, ResolvedPlan plan) {
    boolean isHosted = use.deployment() == null;
    boolean isAuto = plan.invocation().authored().concurrency().isAuto(use.alias());
    return switch (use.limit().limit()) {
      case SERVER ->
          new Bottleneck(isHosted ? "the provider" : "its servers, which are full", null);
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
              isHosted || use.gpuHours().idle() == 0
                  ? null
                  : "give each job more records, or fewer GPUs");
    };
  }

  private static Bottleneck waitingFor(String alias, ModelUse idle, List<ModelUse> all) {
    String cause = Words.fill("the model `{}`", alias);
    boolean needsServers =
        all.stream()
            .anyMatch(other ->
                other.alias().equals(alias)
                    && other.deployment() != null
                    && other.limit().limit() == Limit.SERVER);
    if (idle.deployment() == null || !needsServers) {
      return new Bottleneck(cause, null);
    }
    int replicas = idle.deployment().topology().replicaCount();
    long needed = Math.max(1, (long) Math.ceil(idle.busy() * replicas));
    return new Bottleneck(
        cause,
        Words.fill(
                "in the deployments' `resources`, move GPUs from `{}` to `{}`", idle.alias(), alias)
            + (idle.isMeasured() && needed < replicas
                ? Words.fill("; about {} of its {} replicas would do this work", needed, replicas)
                : ""));
  }
}
