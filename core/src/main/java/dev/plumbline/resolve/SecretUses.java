package dev.plumbline.resolve;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.McpProvider;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The variables that a job takes its secrets from. */
public final class SecretUses {
  private SecretUses() {}

  public static List<Located<VariableName>> of(
      Intent intent, List<Located<HostedProvider>> providers) {
    List<Located<VariableName>> uses = new ArrayList<>();
    for (Located<Deployment> deployment : intent.deployments()) {
      add(deployment.value().server().environment(), deployment.at("server", "environment"), uses);
    }
    for (Located<Deployment> deployment : intent.external()) {
      Optional.ofNullable(deployment.value().server().apiKey())
          .ifPresent(key ->
              uses.add(
                  new Located<>(
                      key.environment(), deployment.at("server", "api_key", "environment"))));
    }
    for (Located<McpProvider> tools :
        intent.invocation().items("mcp_providers", Invocation::mcpProviders)) {
      add(
          tools.value().bindings(),
          tools.value() instanceof McpProvider.Stdio ? tools.at("environment") : tools.place(),
          uses);
    }
    for (Located<HostedProvider> provider : providers) {
      Optional.ofNullable(provider.value().apiKey())
          .ifPresent(name -> uses.add(new Located<>(name, provider.at("api_key"))));
    }
    uses.addAll(inText(intent, providers));
    return uses;
  }

  /** The variables that are referred to inside a string, and not named by a dedicated key. */
  public static List<Located<VariableName>> inText(
      Intent intent, List<Located<HostedProvider>> providers) {
    return Stream.of(
            Stream.of(intent.deploymentList(), intent.invocation().at("mcp_providers")),
            Stream.ofNullable(intent.builder()).map(Builder::root),
            providers.stream().map(Located::place))
        .flatMap(places -> places)
        .flatMap(place -> SecretPlaces.variablesIn(place).stream())
        .toList();
  }

  private static void add(
      Map<String, Binding> bindings, Place place, List<Located<VariableName>> uses) {
    bindings.forEach((key, binding) -> {
      if (binding instanceof Binding.Secret(VariableName name)) {
        uses.add(new Located<>(name, place.at(key, "environment")));
      }
    });
  }
}
