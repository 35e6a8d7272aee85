package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.document.Node;
import dev.plumbline.lock.ModelTraits;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a model's chat template, modalities and sampling defaults. When in doubt, a trait is
 * unknown.
 */
record TraitFiles(ModelFiles files, Node config) {
  /** vLLM writes the prompts of these types itself, or has a template for them. */
  private static final Pattern NEEDS_NO_TEMPLATE =
      Pattern.compile("gpt_oss|deepseek_v(32|[4-9]).*|grok.*|qwen");

  private static final Pattern SEES =
      Pattern.compile("vision|visual|image|img|video|(^|_)vit(_|$)");
  private static final Pattern HEARS = Pattern.compile("audio|speech|sound|whisper");
  private static final Pattern MAY_DO_EITHER =
      Pattern.compile("(^|_)(mm|media)_|modal|encoder_config");
  private static final List<String> SAMPLING =
      List.of(
          "temperature",
          "top_p",
          "top_k",
          "min_p",
          "repetition_penalty",
          "presence_penalty",
          "frequency_penalty",
          "max_new_tokens");

  ModelTraits read() throws RunnerException {
    return new ModelTraits(chatTemplate(), modalities(), sampling());
  }

  private @Nullable String chatTemplate() throws RunnerException {
    boolean hasMistralTokenizer =
        files.sizes().keySet().stream()
            .anyMatch(name -> name.matches("tekken\\.json|tokenizer\\.model\\.v.*"));
    if (hasMistralTokenizer
        || NEEDS_NO_TEMPLATE
            .matcher(requireNonNullElse(config.string("model_type"), ""))
            .matches()) {
      return null;
    }
    Node tokenizer = json("tokenizer_config.json");
    if (tokenizer == null) {
      return null;
    }
    if (files.sizes().containsKey("chat_template.jinja")) {
      return new String(files.read("chat_template.jinja"), UTF_8);
    }
    Node template = requireNonNullElse(json("chat_template.json"), tokenizer).get("chat_template");
    if (template instanceof Node.Text text) {
      return text.text();
    }
    if (template != null) {
      return Json.items(template).stream()
          .filter(each -> "default".equals(each.string("name")))
          .flatMap(each -> Stream.ofNullable(each.string("template")))
          .findFirst()
          .orElse(null);
    }
    // A tokenizer's own code, or the processor of a model that takes more than text, may have one.
    return tokenizer.get("auto_map") != null
            || hasProcessor()
            || hasKey(config, SEES)
            || hasKey(config, HEARS)
        ? null
        : "";
  }

  private @Nullable List<String> modalities() {
    boolean sees = hasKey(config, SEES);
    boolean hears = hasKey(config, HEARS);
    if (sees || hears) {
      return Stream.of("text", "image", "video", "audio")
          .filter(kind -> kind.equals("text") || (kind.equals("audio") ? hears : sees))
          .toList();
    }
    List<Node> classes = Json.items(config.get("architectures"));
    boolean isTextModel =
        !classes.isEmpty()
            && classes.stream()
                .allMatch(
                    each -> each instanceof Node.Text name && name.text().endsWith("ForCausalLM"));
    return isTextModel && !hasProcessor() && !hasKey(config, MAY_DO_EITHER)
        ? List.of("text")
        : null;
  }

  private boolean hasProcessor() {
    return files.sizes().keySet().stream().anyMatch(name -> name.endsWith("processor_config.json"));
  }

  private static boolean hasKey(Node node, Pattern word) {
    return node instanceof Node.Mapping mapping
        && mapping.entries().stream()
            .anyMatch(entry -> word.matcher(entry.name()).find() || hasKey(entry.value(), word));
  }

  private @Nullable Map<String, Double> sampling() throws RunnerException {
    Node defaults = requireNonNullElse(json("generation_config.json"), Node.Mapping.EMPTY);
    Map<String, Double> found = new TreeMap<>();
    for (String name : SAMPLING) {
      if (defaults.get(name) instanceof Node.Real real) {
        found.put(name, real.value());
      } else if (defaults.get(name) instanceof Node.Int whole) {
        found.put(name, (double) Json.number(whole));
      }
    }
    return found.isEmpty() ? null : found;
  }

  private @Nullable Node json(String name) throws RunnerException {
    return files.sizes().containsKey(name)
        ? Json.parse(files.read(name)).filter(Node.Mapping.class::isInstance).orElse(null)
        : null;
  }
}
