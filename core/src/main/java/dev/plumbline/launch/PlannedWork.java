package dev.plumbline.launch;

import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.pace.Bounds;
import dev.plumbline.plan.ResolvedDeployment;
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
  public String generationType(ResolvedDeployment deployment) {
    String alias = deployment.authored().modelAlias();
    Server server = deployment.authored().server();
    String declared = model(alias).at("inference_parameters", "generation_type").spelling();
    if (declared.equals("embedding")
        || builder.columns().items().stream()
            .anyMatch(column ->
                column.at("column_type").spelling().equals("embedding")
                    && column.at("model_alias").spelling().equals(alias))) {
      return "embedding";
    }
    return declared.equals("image")
        ? declared
        : ServerKind.of(server).pools(server) ? "pooling" : "chat-completion";
  }

  /** What the plan allows for each alias that the builder uses. */
  public List<Bounds> bounds() {
    return builder.modelsByAlias().keySet().stream()
        .filter(alias -> builder.uses(alias) && !isIdle(alias))
        .map(this::bounds)
        .toList();
  }

  Bounds bounds(String alias) {
    Integer most = plan.invocation().maxConcurrency().get(alias);
    Optional<ResolvedDeployment> deployment = deploymentOf(alias);
    int replicas = deployment.map(each -> each.topology().replicaCount()).orElse(0);
    long queue =
        deployment
            .map(each -> each.authored().server().queueBackpressure().maxWaitingRequests())
            .orElse(0);
    return new Bounds(
        alias,
        most != null,
        most != null ? most : Concurrency.fixed(plan.invocation().authored(), builder, alias),
        replicas,
        replicas * queue);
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

  /** Empty unless the run starts servers for the alias. */
  Optional<ResolvedDeployment> deploymentOf(String alias) {
    return plan.deployments().stream()
        .filter(each -> each.authored().modelAlias().equals(alias))
        .findFirst();
  }

  /** Whether the run file has one, even if the run does not start it. */
  boolean hasDeployment(String alias) {
    return deploymentOf(alias).isPresent() || (plan.reuse() != null && plan.reuse().isIdle(alias));
  }

  /** Whether all the model's answers are reused. */
  boolean isIdle(String alias) {
    return plan.reuse() != null && !plan.reuse().neededAliases().contains(alias);
  }

  private Place model(String alias) {
    return builder.modelsByAlias().getOrDefault(alias, Place.nowhere());
  }
}
