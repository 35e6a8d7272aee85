package dev.plumbline.servers.vllm;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.lock.ModelTraits;
import dev.plumbline.servers.ExtraArguments;
import dev.plumbline.servers.ServedModel;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A model on a vLLM server. */
record VllmModel(Located<Deployment> deployment, @Nullable LockedModel model)
    implements ServedModel {
  @Override
  public Optional<String> chatTemplate() {
    return Optional.ofNullable(traits().chatTemplate())
        .filter(_ ->
            VllmOptions.all()
                .filter(option -> option.has(VllmOption.Mark.CHANGES_TEMPLATE))
                .flatMap(option -> server().value(option.flag()).stream())
                .allMatch("auto"::equals));
  }

  @Override
  public Optional<Located<String>> chatTemplateArgument() {
    return ExtraArguments.valueOf("--chat-template", deployment);
  }

  @Override
  public Optional<String> chatTemplateVariables() {
    return server().value("--default-chat-template-kwargs");
  }

  @Override
  public boolean mayTake(String modality) {
    List<String> known = traits().modalities();
    return textOnlyOption().isEmpty()
        && (known == null
            || known.contains(modality)
            || VllmMemory.of(server(), null).overridesConfig());
  }

  @Override
  public Optional<String> textOnlyOption() {
    return Optional.of("--language-model-only").filter(flag -> server().option(flag).isPresent());
  }

  /** For gpt-oss it always does. */
  @Override
  public boolean separatesReasoning() {
    return (model != null && "gpt_oss".equals(model.type()))
        || server().extraArgs().stream()
            .anyMatch(item -> item.replace('_', '-').contains("reasoning-parser"));
  }

  @Override
  public Optional<Double> samplingDefault(String name) {
    boolean isOverridden =
        server().value("--generation-config").filter(value -> !value.equals("auto")).isPresent()
            || server()
                .value("--override-generation-config")
                .filter(value -> value.contains(name))
                .isPresent()
            || server().extraArgs().stream()
                .anyMatch(item ->
                    item.replace('_', '-')
                        .startsWith("--override-generation-config." + name.replace('_', '-')));
    return Optional.ofNullable(traits().sampling())
        .filter(_ -> !isOverridden)
        .map(all -> all.get(name));
  }

  @Override
  public String argumentToIgnoreDefaults() {
    return "--generation-config=vllm";
  }

  private Server server() {
    return deployment.value().server();
  }

  private ModelTraits traits() {
    return model == null
        ? ModelTraits.UNKNOWN
        : requireNonNullElse(model.traits(), ModelTraits.UNKNOWN);
  }
}
