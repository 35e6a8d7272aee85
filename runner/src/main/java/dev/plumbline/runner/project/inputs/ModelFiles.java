package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.fit.ModelConfig;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The files at the top of a model's folder or repository. */
public interface ModelFiles {
  String CONFIG = "config.json";
  String MODELOPT = "hf_quant_config.json";
  String INDEX = "model.safetensors.index.json";

  Map<String, Long> sizes();

  byte[] read(String name) throws RunnerException;

  default boolean hasWeights() {
    return sizes().keySet().stream().anyMatch(ModelFiles::isWeights);
  }

  static boolean isWeights(String name) {
    return name.matches("(?i).*\\.(safetensors|bin|pt|pth|gguf)");
  }

  default LockedModel describe() throws RunnerException {
    Node.Mapping config =
        sizes().containsKey(CONFIG) ? (Node.Mapping) json(CONFIG) : Node.Mapping.EMPTY;
    // NVIDIA's Model Optimizer describes its quantisation in a file of its own.
    if (config.get("quantization_config") == null
        && sizes().containsKey(MODELOPT)
        && json(MODELOPT).get("quantization") instanceof Node.Mapping settings) {
      config = config.with("quantization_config", settings.with("quant_method", "modelopt"));
    }
    return ModelConfig.read(config, checkpointBytes())
        .withTraits(new TraitFiles(this, config).read());
  }

  /**
   * Some repositories contain the weights twice, in two layouts. The index says which files count.
   */
  private long checkpointBytes() throws RunnerException {
    List<String> all =
        sizes().keySet().stream().filter(name -> name.endsWith(".safetensors")).toList();
    List<String> mistrals = all.stream().filter(name -> name.startsWith("consolidated")).toList();
    List<String> loaded =
        all.contains("model.safetensors")
            ? List.of("model.safetensors")
            : mistrals.isEmpty() ? all : mistrals;
    if (!all.isEmpty()
        && sizes().containsKey(INDEX)
        && json(INDEX).get("weight_map") instanceof Node.Mapping map
        && !map.entries().isEmpty()) {
      List<String> indexed =
          map.entries().stream()
              .flatMap(entry -> Stream.ofNullable(map.string(entry.name())))
              .filter(name -> !name.contains("/"))
              .distinct()
              .sorted()
              .toList();
      List<String> missing = indexed.stream().filter(name -> !all.contains(name)).toList();
      // If none of the indexed files exists, the index is left over from before the model was
      // quantised.
      if (!missing.isEmpty() && missing.size() < indexed.size()) {
        throw RunnerException.of(
                Code.MODEL_FILES,
                "the model lacks {} of its {}: {}",
                missing.size(),
                Words.count(indexed.size(), "weight file"),
                Words.and(missing))
            .help("finish its download");
      }
      loaded = missing.isEmpty() ? indexed : loaded;
    }
    return loaded.stream().mapToLong(name -> sizes().getOrDefault(name, 0L)).sum();
  }

  /** Python also writes {@code Infinity} and {@code NaN}, neither of which is a size. */
  private Node json(String name) throws RunnerException {
    String text =
        new String(read(name), UTF_8)
            .replaceAll("(?<=[\\s:,\\[])(-?Infinity|NaN)(?=[\\s,\\]}])", "null");
    return Json.parse(text.getBytes(UTF_8))
        .filter(Node.Mapping.class::isInstance)
        .orElseThrow(() ->
            RunnerException.of(Code.MODEL_FILES, "the model's `{}` is not a JSON object", name)
                .help("download it again"));
  }
}
