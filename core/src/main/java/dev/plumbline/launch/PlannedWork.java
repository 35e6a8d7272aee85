package dev.plumbline.launch;

import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.pace.Bounds;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Concurrency;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Optional;

/** A plan with its builder: what a job's models are asked, and how much at once. */
public record PlannedWork(ResolvedPlan plan, Builder builder) {

  /** {@code builder} is the plan's builder config, read from wherever the plan stores it. */
  public static PlannedWork of(ResolvedPlan plan, Node builder) {
    return new PlannedWork(plan, new Builder(Place.root(Source.of("", ""), builder)));
  }

  /** The seed that is read from disk. */
  public Optional<AbsolutePath> seed() {
    return Optional.ofNullable(plan.invocation().effectiveInputBindings().seedPath())
        .or(() ->
            Optional.ofNullable(plan.builder().seedPin())
                .filter(_ -> builder.seedIsOnDisk())
                .map(AbsolutePath::new));
  }

  /**
   * {@code chat-completion}, {@code embedding} or {@code image}; or {@code pooling} for another
   * server that does not generate.
   */
  public String generationType(Deployment deployment) {
    String type = builder.generationType(deployment.modelAlias());
    return type.equals("chat-completion")
            && ServerKind.of(deployment.server()).pools(deployment.server())
        ? "pooling"
        : type;
  }

  /** What the plan allows for each deployment and hosted alias that the builder uses. */
  public List<Bounds> bounds() {
    return builder.modelsByAlias().keySet().stream()
        .filter(alias -> builder.uses(alias) && !isIdle(alias))
        .map(this::leadOf)
        .distinct()
        .map(this::bounds)
        .toList();
  }

  /** The aliases of a deployment share one pace, under the name of its {@code model_alias}. */
  String leadOf(String alias) {
    return plan.deploymentOf(alias).map(Deployment::modelAlias).orElse(alias);
  }

  Bounds bounds(String alias) {
    Integer most = plan.invocation().maxConcurrency().get(alias);
    Optional<Deployment> deployment = plan.deploymentOf(alias);
    return new Bounds(
        alias,
        most != null,
        most != null ? most : Concurrency.fixed(plan.invocation().authored(), builder, alias),
        plan.startedFor(alias)
            .map(each -> each.topology().replicaCount())
            .orElse(deployment.isPresent() ? 1 : 0),
        deployment.map(each -> each.server().queueBackpressure().maxWaitingRequests()).orElse(0));
  }

  /** Whether the builder has a validator, a tool or a plugin. */
  public boolean hasOtherSteps() {
    return builder.hasPlugins()
        || builder.columns().items().stream()
            .anyMatch(
                column -> column.at("validator_type").isSet() || column.at("tool_alias").isSet());
  }

  /** The longest {@code timeout} that the builder sets, in seconds, or 0. */
  public long longestTimeout() {
    return builder.models().items().stream()
        .mapToLong(
            model -> Builder.wholeNumber(model.at("inference_parameters", "timeout")).orElse(0L))
        .max()
        .orElse(0);
  }

  /** Whether the run file has one, even if the run does not start it. */
  boolean hasDeployment(String alias) {
    return plan.deploymentOf(alias).isPresent()
        || (plan.reuse() != null && plan.reuse().isIdle(alias));
  }

  /** Whether all the model's answers are reused. */
  boolean isIdle(String alias) {
    return plan.reuse() != null && !plan.reuse().neededAliases().contains(alias);
  }
}
