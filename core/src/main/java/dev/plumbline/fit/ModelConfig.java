package dev.plumbline.fit;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.document.Node;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.lock.ModelShape;
import java.math.BigInteger;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a model's {@code config.json}, which may contain anything. */
public final class ModelConfig {
  /** The types whose layers are counted here, and whose memory use is confirmed by public logs. */
  private static final Set<String> MEASURED =
      Set.of(
          "llama",
          "mixtral",
          "qwen2",
          "qwen3",
          "qwen3_moe",
          "gemma2",
          "gemma3",
          "gemma3_text",
          "gpt_oss",
          "deepseek_v2",
          "deepseek_v3");

  private static final int LARGEST_SIZE = 1 << 26;
  private static final int GEMMA3_VOCABULARY = 262_208;
  private static final int GEMMA3_CONTEXT = 131_072;

  private final Node whole;
  private final Node text;
  private final String type;

  private ModelConfig(Node config) {
    this.whole = config;
    this.text = requireNonNullElse(config.get("text_config"), config);
    this.type = requireNonNullElse(config.string("model_type"), "");
  }

  /**
   * Describes a model.
   *
   * @param fileBytes the size of its safetensors files; 0 if it has none
   */
  public static LockedModel read(Node config, long fileBytes) {
    return new ModelConfig(config).model(fileBytes);
  }

  private LockedModel model(long fileBytes) {
    int heads = size("num_attention_heads", 0);
    int context = size("max_position_embeddings", isGemma3() ? GEMMA3_CONTEXT : 0);
    // vLLM loads 32-bit weights at 16 bits unless it is told otherwise.
    boolean isWide =
        Stream.of(whole.string("torch_dtype"), whole.string("dtype")).anyMatch("float32"::equals);
    long loaded = isWide ? fileBytes / 2 : fileBytes;
    return new LockedModel(
        Identifier.FORMAT.accepts(type) ? type : null,
        heads == 0 ? null : heads,
        context == 0 ? null : context,
        Stream.of("rope_scaling", "rope_parameters")
            .flatMap(key -> Stream.ofNullable(text.get(key)))
            .anyMatch(rope -> !"default".equals(rope.string("rope_type"))),
        loaded == 0 ? null : loaded,
        isMeasured() && heads > 0 ? shape(heads) : null,
        null);
  }

  private boolean isMeasured() {
    boolean generates =
        strings(whole.get("architectures"))
            .allMatch(
                name -> name.endsWith("ForCausalLM") || name.endsWith("ForConditionalGeneration"));
    return MEASURED.contains(type)
        && generates
        && text.get("block_configs") == null
        && text.get("index_topk") == null;
  }

  private @Nullable ModelShape shape(int heads) {
    int layers = size("num_hidden_layers", 0);
    int hidden = size("hidden_size", 0);
    int vocabulary = size("vocab_size", isGemma3() ? GEMMA3_VOCABULARY : 0);
    int headSize = size("head_dim", hidden / heads);
    if (layers == 0 || hidden == 0 || vocabulary == 0 || headSize == 0) {
      return null;
    }
    int fullLayers = fullLayers(layers);
    int window = size("sliding_window", 0);
    int kvHeads = size("num_key_value_heads", heads);
    int rank = size("kv_lora_rank", 0);
    int experts = size("n_routed_experts", size("num_local_experts", size("num_experts", 0)));
    int width = size("intermediate_size", 0);
    int expertWidth = experts == 0 ? 0 : size("moe_intermediate_size", width);
    int denseLayers = experts == 0 ? layers : Math.min(layers, size("first_k_dense_replace", 0));

    double attention =
        rank > 0
            ? latentAttention(heads, hidden, rank)
            : 2.0 * hidden * headSize * (heads + kvHeads);
    double widths =
        (double) denseLayers * width
            + (double) (layers - denseLayers)
                * expertWidth
                * (experts + size("n_shared_experts", 0));
    return new ModelShape(
        layers,
        fullLayers,
        window == 0 || fullLayers == layers ? null : window,
        kvHeads,
        headSize,
        rank == 0 ? 0 : rank + size("qk_rope_head_dim", 0),
        hidden,
        vocabulary,
        flag("tie_word_embeddings", type.startsWith("gemma")),
        experts,
        expertWidth,
        (long) (layers * attention + 3.0 * hidden * widths),
        quantization());
  }

  private double latentAttention(double heads, double hidden, double rank) {
    int rope = size("qk_rope_head_dim", 0);
    int plain = size("qk_nope_head_dim", 0);
    int value = size("v_head_dim", 0);
    int queryRank = size("q_lora_rank", 0);
    double queries = heads * (plain + rope);
    return (queryRank == 0 ? hidden * queries : queryRank * (hidden + queries))
        + hidden * (rank + rope)
        + rank * heads * (plain + value)
        + heads * value * hidden;
  }

  private int fullLayers(int layers) {
    if (text.get("layer_types") != null) {
      return (int)
          Math.min(
              layers, strings(text.get("layer_types")).filter("full_attention"::equals).count());
    }
    if (type.equals("gemma2")) {
      return layers / 2;
    }
    if (isGemma3()) {
      return layers / size("sliding_window_pattern", 6);
    }
    return size("sliding_window", 0) > 0 && flag("use_sliding_window", true) ? 0 : layers;
  }

  private ModelShape.@Nullable Quantization quantization() {
    Node settings =
        Optional.ofNullable(whole.get("quantization_config"))
            .orElse(text.get("quantization_config"));
    if (settings == null) {
      return null;
    }
    String method = requireNonNullElse(settings.string("quant_method"), "");
    int bits =
        switch (method) {
          case "fp8", "fbgemm_fp8" -> 8;
          case "mxfp4" -> 4;
          case "modelopt" -> "FP8".equals(settings.string("quant_algo")) ? 8 : 4;
          // If the bit width is not given, use the smallest of any method, so that the
          // size stays a lower bound.
          default -> size(settings.get("bits"), narrowestGroup(settings).orElse(2));
        };
    int block =
        settings.get("weight_block_size") instanceof Node.Sequence sides && !sides.items().isEmpty()
            ? size(sides.items().getFirst(), 0)
            : 0;
    return new ModelShape.Quantization(
        Identifier.FORMAT.accepts(method) ? method : "other",
        Math.min(bits, 16),
        block,
        settings.get("kv_cache_scheme") != null || settings.string("kv_cache_quant_algo") != null);
  }

  private static OptionalInt narrowestGroup(Node settings) {
    return settings.get("config_groups") instanceof Node.Mapping groups
        ? groups.entries().stream()
            .map(group -> requireNonNullElse(group.value().get("weights"), Node.Mapping.EMPTY))
            .mapToInt(weights -> size(weights.get("num_bits"), 16))
            .min()
        : OptionalInt.empty();
  }

  private boolean isGemma3() {
    return type.equals("gemma3") || type.equals("gemma3_text");
  }

  private boolean flag(String key, boolean fallback) {
    Node value = Optional.ofNullable(text.get(key)).orElse(whole.get(key));
    return value instanceof Node.Bool bool ? bool.value() : fallback;
  }

  private int size(String key, int fallback) {
    return size(text.get(key), fallback);
  }

  private static int size(@Nullable Node node, int fallback) {
    return node instanceof Node.Int number
            && number.value().signum() > 0
            && number.value().compareTo(BigInteger.valueOf(LARGEST_SIZE)) <= 0
        ? number.value().intValue()
        : fallback;
  }

  private static Stream<String> strings(@Nullable Node list) {
    return list instanceof Node.Sequence sequence
        ? sequence.items().stream().map(item -> item instanceof Node.Text word ? word.text() : "")
        : Stream.empty();
  }
}
