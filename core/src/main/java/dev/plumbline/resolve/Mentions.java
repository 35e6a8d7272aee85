package dev.plumbline.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.Keep;
import dev.plumbline.config.McpProvider;
import dev.plumbline.config.Mount;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Server;
import dev.plumbline.document.Node;
import dev.plumbline.servers.ExtraArguments;
import dev.plumbline.servers.ExtraModel;
import dev.plumbline.servers.ExtraRepository;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what a run's arguments, commands, samplers and rules name. */
public final class Mentions {
  private final Intent intent;
  private final List<Mention> found = new ArrayList<>();

  private Mentions(Intent intent) {
    this.intent = intent;
  }

  public static List<Mention> of(Intent intent) {
    Mentions mentions = new Mentions(intent);
    intent.deployments().forEach(mentions::inServer);
    intent.invocation().items("mcp_providers", Invocation::mcpProviders).forEach(mentions::inTools);
    if (intent.builder() != null) {
      intent.builder().columns().items().forEach(mentions::inSampler);
    }
    for (Located<Keep.NotIn> file : intent.keep().items("not_in", Keep::notIn)) {
      intent
          .resolve(file.value().path())
          .ifPresent(path -> mentions.found.add(new Mention.Excluded(file.at("path"), path)));
    }
    return mentions.found;
  }

  private void inServer(Located<Deployment> deployment) {
    Server server = deployment.value().server();
    ServerKind kind = ServerKind.of(server);
    Profile profile = intent.profile().value();
    List<Mount> mounts = profile.usesContainers() ? profile.containerMounts() : null;
    List<Place> command = deployment.at("server", "command").items();
    if (mounts == null && kind.program(server).isPresent()) {
      found.add(
          new Mention.Program(
              command.isEmpty() ? deployment.at("server", "type") : command.getFirst(),
              kind.program(server).get(),
              true));
    } else if (!command.isEmpty() && command.getFirst().spelling().contains("/")) {
      paths(mounts)
          .at(command.getFirst(), command.getFirst().spelling(), Mention.Use.LIKELY_INPUT)
          .ifPresent(found::add);
    }
    List<Place> arguments = deployment.at("server", "extra_args").items();
    List<Mention> weights =
        kind.extraModels(server).stream()
            .filter(model -> model.item() < arguments.size())
            .flatMap(model -> mention(model, arguments.get(model.item()), mounts).stream())
            .toList();
    paths(mounts)
        .in(Stream.concat(command.stream().skip(1), arguments.stream()).toList(), true)
        .stream()
        .filter(file -> weights.stream().noneMatch(model -> model.place().isSame(file.place())))
        .forEach(found::add);
    found.addAll(weights);
    inVariables(server.environment(), deployment.at("server", "environment"), mounts);
    kind.extraRepositories(deployment.value())
        .forEach(each -> found.add(mention(each, deployment)));
  }

  private Optional<Mention> mention(ExtraModel model, Place item, @Nullable List<Mount> mounts) {
    return model.isOnHub()
        ? Optional.of(
            new Mention.OnHub(
                item,
                model.source(),
                null,
                model.revision() == null ? null : new Located<>(model.revision(), item)))
        : paths(mounts).at(item, model.source(), Mention.Use.MODEL).map(ArgumentPaths::mounted);
  }

  private static Mention mention(ExtraRepository repository, Located<Deployment> deployment) {
    return new Mention.OnHub(
        deployment.at("server", "extra_args").at(repository.item()),
        repository.name(),
        repository.revisionOption(),
        repository.revision() == null
            ? null
            : ExtraArguments.located(repository.revision(), deployment));
  }

  private void inTools(Located<McpProvider> provider) {
    if (provider.value() instanceof McpProvider.Stdio stdio) {
      if (stdio.command().contains("/")) {
        paths(null)
            .at(provider.at("command"), stdio.command(), Mention.Use.INPUT)
            .ifPresent(found::add);
      } else {
        found.add(new Mention.Program(provider.at("command"), stdio.command(), false));
      }
      found.addAll(paths(null).in(provider.at("args").items(), false));
      inVariables(stdio.environment(), provider.at("environment"), null);
    }
  }

  private void inVariables(
      Map<String, Binding> variables, Place place, @Nullable List<Mount> mounts) {
    variables.forEach((name, binding) -> {
      if (binding instanceof Binding.Literal(String value) && value.startsWith("/")) {
        paths(mounts).inVariable(place.at(name, "value"), value).ifPresent(found::add);
      }
    });
  }

  private ArgumentPaths paths(@Nullable List<Mount> mounts) {
    return new ArgumentPaths(intent.sourceRoot().value().orElse(null), mounts);
  }

  private void inSampler(Place column) {
    String locale = requireNonNullElse(column.at("params", "locale").string(), "en_US");
    if ("person".equals(column.at("sampler_type").string())) {
      Stream.concat(Stream.of(locale), conditionalLocales(column))
          .distinct()
          .filter(each -> each.matches("\\w{1,40}"))
          .forEach(each ->
              found.add(
                  new Mention.Asset(
                      column.at("sampler_type"),
                      intent.managedAssets().resolve("datasets/" + each + ".parquet"))));
    }
  }

  private static Stream<String> conditionalLocales(Place column) {
    return column.at("conditional_params").node() instanceof Node.Mapping conditions
        ? conditions.entries().stream()
            .map(entry -> requireNonNullElse(entry.value().string("locale"), "en_US"))
        : Stream.empty();
  }
}
