package dev.plumbline.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.fit.Vllm;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.lock.ModelTraits;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A model on a vLLM server: what its own files say, as far as the server's arguments leave that in
 * effect.
 */
public record ServedModel(Located<Deployment> deployment, @Nullable LockedModel model) {
  private static final List<String> OTHER_TOKENIZER =
      List.of(
          "--chat-template",
          "--tokenizer",
          "--tokenizer-revision",
          "--tokenizer-mode",
          "--skip-tokenizer-init");

  /** Empty unless a vLLM deployment serves the alias. */
  public static Optional<ServedModel> of(
      String alias, Intent intent, Map<String, LockedModel> models) {
    return intent.deployments().stream()
        .filter(each ->
            each.value().modelAlias().equals(alias)
                && each.value().server().type() == ServerType.VLLM)
        .findFirst()
        .map(each -> new ServedModel(each, models.get(intent.modelKey(each.value()))));
  }

  /** The model's own template, if the server uses that. Empty text if the model has none. */
  public Optional<String> chatTemplate() {
    return Optional.ofNullable(traits().chatTemplate())
        .filter(_ ->
            OTHER_TOKENIZER.stream()
                .allMatch(flag -> option(flag).filter(value -> !value.equals("auto")).isEmpty()));
  }

  /** False only if it is sure that the server refuses a request with this modality. */
  public boolean mayTake(String modality) {
    List<String> known = traits().modalities();
    return option("--language-model-only").isEmpty()
        && (known == null || known.contains(modality) || Vllm.of(server(), null).overridesConfig());
  }

  /** Whether the server puts reasoning into a field of its own. For gpt-oss it always does. */
  public boolean separatesReasoning() {
    return (model != null && "gpt_oss".equals(model.type()))
        || server().extraArgs().stream()
            .anyMatch(item -> item.replace('_', '-').contains("reasoning-parser"));
  }

  /** The value that the model's files give to a request without this sampling parameter. */
  public Optional<Double> samplingDefault(String name) {
    boolean isOverridden =
        option("--generation-config").filter(value -> !value.equals("auto")).isPresent()
            || option("--override-generation-config")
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

  public Optional<String> option(String flag) {
    return server().option(flag).map(Server.Option::value);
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
