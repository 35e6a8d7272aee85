package dev.plumbline.fit;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Server;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one vLLM server is set up, limited to the settings that affect memory.
 *
 * @param minor 21 for version 0.21.3; null where the version is not known
 */
public record Vllm(Server server, @Nullable Integer minor) {
  public static final String CONTEXT = "--max-model-len";
  public static final String UTILIZATION = "--gpu-memory-utilization";

  private static final Pattern VERSION = Pattern.compile("v?([0-9]{1,3})\\.([0-9]{1,3})\\b.*");
  private static final Pattern TOKENS = Pattern.compile("([0-9]{1,12}(?:\\.[0-9]{1,3})?)([kKmM]?)");
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?");

  private static final List<String> OTHER_WEIGHTS =
      List.of(
          "--cpu-offload-gb",
          "--offload-group-size",
          "--offload-backend",
          "--load-format",
          "--data-parallel-size");
  private static final List<String> OTHER_CONFIG = List.of("--hf-overrides", "--hf-config-path");
  private static final List<String> FIXED_CACHE =
      List.of("--kv-cache-memory-bytes", "--kv-cache-memory", "--num-gpu-blocks-override");
  private static final List<String> UNMEASURED =
      List.of(
          "--enable-lora",
          "--speculative-config",
          "--speculative-model",
          "--spec-model",
          "--spec-method",
          "--convert",
          "--task",
          "--decode-context-parallel-size");

  public static Vllm of(Server server, @Nullable String version) {
    Matcher parts = VERSION.matcher(requireNonNullElse(version, ""));
    return new Vllm(
        server,
        parts.matches()
            ? Integer.parseInt(parts.group(1)) * 1000 + Integer.parseInt(parts.group(2))
            : null);
  }

  /** A length as vLLM reads it: {@code 1k} is 1000, and {@code 1K} is 1024. */
  public static Optional<Long> tokens(String text) {
    Matcher length = TOKENS.matcher(text);
    if (!length.matches()) {
      return Optional.empty();
    }
    int unit =
        switch (length.group(2)) {
          case "k" -> 1000;
          case "K" -> 1 << 10;
          case "m" -> 1_000_000;
          case "M" -> 1 << 20;
          default -> 1;
        };
    return Optional.of(
        new BigDecimal(length.group(1)).multiply(BigDecimal.valueOf(unit)).longValue());
  }

  /** A share of a GPU's memory, if the text is one. */
  public static Optional<Double> share(String text) {
    return Optional.of(text)
        .filter(NUMBER.asMatchPredicate())
        .map(Double::parseDouble)
        .filter(share -> share > 0 && share <= 1);
  }

  /** The longest request that is asked for. */
  public Optional<Long> context() {
    return value(CONTEXT).flatMap(Vllm::tokens).filter(tokens -> tokens > 0);
  }

  /** Whether the server sees another configuration than the model's own. */
  public boolean overridesConfig() {
    return firstOf(OTHER_CONFIG).isPresent();
  }

  /** Whether less than the checkpoint may end up on the GPUs. */
  boolean altersWeights() {
    return firstOf(OTHER_WEIGHTS).isPresent();
  }

  /** The argument, if any, whose effect on memory has not been measured. */
  Optional<String> unmeasured() {
    return Stream.of(OTHER_WEIGHTS, OTHER_CONFIG, FIXED_CACHE, UNMEASURED)
        .flatMap(flags -> firstOf(flags).stream())
        .findFirst()
        .or(() -> ifUnusual("--runner", "auto|generate"))
        .or(() -> ifUnusual("--kv-cache-dtype", "auto|b?float16|fp8.*"))
        .or(() -> value(CONTEXT).filter(_ -> context().isEmpty()).map(_ -> CONTEXT))
        .or(() -> Optional.ofNullable(server.ioProcessorPlugin()).map(_ -> "io_processor_plugin"));
  }

  /** vLLM's default has increased between releases, so an unknown release has a range. */
  double leastUtilization() {
    return utilization().orElse(minor == null || minor < 31 ? 0.90 : 0.92);
  }

  double mostUtilization() {
    if (firstOf(FIXED_CACHE).isPresent()) {
      return 1;
    }
    return utilization().orElse(minor == null || minor > 31 ? 1 : minor > 19 ? 0.92 : 0.90);
  }

  /**
   * What profiling, the runtime and CUDA graphs take, in bytes. An unknown release gets the worst
   * of each.
   */
  double overhead(int vocabulary, int tensorParallel, Gpu gpu) {
    double logits =
        (double) sequences(gpu) * vocabulary * (minor == null || minor < 17 ? 39 : 15.5);
    double runtime = tensorParallel == 1 ? 0.25 : minor != null && minor < 17 ? 0.55 : 2.1;
    double graphs = minor != null && minor < 21 ? 0 : 1;
    return Math.max(0.8 * Fit.GIB, logits) + (runtime + graphs) * Fit.GIB;
  }

  /** The most requests that run at once. */
  long sequences(Gpu gpu) {
    return sequences().orElse(gpu.least() >= 70 && !gpu.isA100() ? 1024L : 256L);
  }

  /** The same, if the arguments say it. */
  public Optional<Long> sequences() {
    return value("--max-num-seqs").flatMap(Vllm::tokens);
  }

  /** The bytes of one number that is not quantised. */
  int element() {
    return value("--dtype").filter(type -> type.matches("float(32)?")).isPresent() ? 4 : 2;
  }

  boolean narrowsCache() {
    return value("--kv-cache-dtype").filter(type -> type.startsWith("fp8")).isPresent();
  }

  Optional<String> quantization() {
    return value("--quantization");
  }

  private Optional<Double> utilization() {
    return value(UTILIZATION).flatMap(Vllm::share);
  }

  private Optional<String> ifUnusual(String flag, String usualValues) {
    return value(flag).filter(value -> !value.matches(usualValues)).map(_ -> flag);
  }

  private Optional<String> value(String flag) {
    return server.option(flag).map(Server.Option::value);
  }

  /** Also in the dotted form, as in {@code --hf-overrides.rope_theta}. */
  private Optional<String> firstOf(List<String> flags) {
    return server.extraArgs().stream()
        .map(argument -> Server.flagOf(argument).split("\\.", -1)[0])
        .filter(flags::contains)
        .findFirst();
  }
}
