package dev.plumbline.checks.policy.serving;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.servers.ReservedVariables;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.servers.ServerRules;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Applies the rules that each type of server has of its own, and those for every server's
 * variables.
 */
public final class ServerPolicy {
  private ServerPolicy() {}

  public static void check(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.deployments()) {
      variables(deployment, ReservedVariables::isReserved, findings);
      rules(deployment).arguments(deployment, requests(intent, deployment), findings);
    }
  }

  public static void withoutPins(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.deployments()) {
      variables(deployment, ReservedVariables::needsPins, findings);
      rules(deployment).withoutPins(deployment, findings);
    }
  }

  public static void withModel(
      Intent intent, ObservedEnvironment observed, int index, Findings findings) {
    Located<Deployment> deployment = intent.deployments().get(index);
    LockedModel model = observed.models().get(intent.modelKey(deployment.value()));
    if (model != null) {
      rules(deployment)
          .withModel(
              deployment,
              requests(intent, deployment),
              model,
              observed.release(deployment.value().server()),
              findings);
    }
  }

  public static void withPins(
      Intent intent, ObservedEnvironment observed, int index, Findings findings) {
    Located<Deployment> located = intent.deployments().get(index);
    Deployment deployment = located.value();
    int gpus =
        requireNonNullElse(deployment.resources().gpusPerNode(), intent.gpusPerNode().value());
    int replicas =
        deployment.topology().nodesPerReplica() > 1
            ? 1
            : Math.max(1, gpus / intent.tensorParallel().get(index));
    rules(located)
        .withPins(
            located,
            new ServerRules.NodeReplicas(replicas, intent.gpusPerNode().place()),
            observed.release(deployment.server()),
            findings);
  }

  private static ServerRules rules(Located<Deployment> deployment) {
    return ServerKind.of(deployment.value().server()).rules();
  }

  private static ServerRules.Requests requests(Intent intent, Located<Deployment> deployment) {
    Builder builder = intent.builder();
    if (builder == null) {
      return new ServerRules.Requests(Optional.empty(), Optional.empty());
    }
    return new ServerRules.Requests(
        deployment.value().aliases().stream()
            .map(alias ->
                builder
                    .modelsByAlias()
                    .getOrDefault(alias, Place.nowhere())
                    .at("inference_parameters", "max_tokens"))
            .flatMap(place ->
                Builder.wholeNumber(place).map(tokens -> new Located<>(tokens, place)).stream())
            .max(Comparator.comparingLong(Located::value)),
        builder.columns().items().stream()
            .filter(column -> deployment.value().serves(column.at("model_alias").spelling()))
            .map(column -> column.at("tool_alias"))
            .filter(Place::isSet)
            .findFirst());
  }

  private static void variables(
      Located<Deployment> deployment, Predicate<String> isReserved, Findings findings) {
    for (String name : deployment.value().server().environment().keySet()) {
      if (isReserved.test(name)) {
        findings
            .report(
                Code.VLLM_ENV_RESERVED,
                deployment.at("server", "environment", name),
                "`{}` is set by the job itself",
                name)
            .atKey()
            .help("remove it: GPUs, ranks, addresses and caches follow from the plan");
      }
    }
  }
}
