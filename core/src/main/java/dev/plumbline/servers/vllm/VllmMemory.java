package dev.plumbline.servers.vllm;

import dev.plumbline.config.Server;
import dev.plumbline.fit.Fit;
import dev.plumbline.fit.Gpu;
import dev.plumbline.fit.MemorySettings;
import dev.plumbline.servers.Arguments;
import dev.plumbline.servers.vllm.VllmOption.Mark;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What vLLM's arguments mean for memory.
 *
 * @param minor 21 for version 0.21.3; null where the version is not known
 */
record VllmMemory(Server server, @Nullable Integer minor) implements MemorySettings {
  static VllmMemory of(Server server, @Nullable String release) {
    return new VllmMemory(server, VllmText.minor(release).orElse(null));
  }

  @Override
  public boolean keepsExpertsWhole() {
    return server.enableExpertParallel();
  }

  @Override
  public Optional<Long> context() {
    return server.value(VllmServer.CONTEXT).flatMap(Arguments::tokens).filter(tokens -> tokens > 0);
  }

  @Override
  public boolean overridesConfig() {
    return firstOf(Mark.CHANGES_CONFIG).isPresent();
  }

  @Override
  public boolean altersWeights() {
    return firstOf(Mark.CHANGES_WEIGHTS).isPresent();
  }

  @Override
  public Optional<String> unmeasured() {
    return Stream.of(
            Mark.CHANGES_WEIGHTS,
            Mark.CHANGES_CONFIG,
            Mark.FIXES_CACHE_SIZE,
            Mark.MEMORY_UNMEASURED)
        .flatMap(mark -> firstOf(mark).stream())
        .findFirst()
        .or(() -> ifUnusual("--runner", "auto|generate"))
        .or(() -> ifUnusual("--kv-cache-dtype", "auto|b?float16|fp8.*"))
        .or(() ->
            server
                .value(VllmServer.CONTEXT)
                .filter(_ -> context().isEmpty())
                .map(_ -> VllmServer.CONTEXT))
        .or(() -> Optional.ofNullable(server.ioProcessorPlugin()).map(_ -> "io_processor_plugin"));
  }

  /** vLLM's default has increased between releases, so an unknown release has a range. */
  @Override
  public double leastUtilization() {
    return utilization().orElse(minor == null || minor < 31 ? 0.90 : 0.92);
  }

  @Override
  public double mostUtilization() {
    if (firstOf(Mark.FIXES_CACHE_SIZE).isPresent()) {
      return 1;
    }
    return utilization().orElse(minor == null || minor > 31 ? 1 : minor > 19 ? 0.92 : 0.90);
  }

  /**
   * What profiling, the runtime and CUDA graphs take, in bytes. An unknown release gets the worst
   * of each.
   */
  @Override
  public double overhead(int vocabulary, int tensorParallel, Gpu gpu) {
    double logits =
        (double) sequences(gpu) * vocabulary * (minor == null || minor < 17 ? 39 : 15.5);
    double runtime = tensorParallel == 1 ? 0.25 : minor != null && minor < 17 ? 0.55 : 2.1;
    double graphs = minor != null && minor < 21 ? 0 : 1;
    return Math.max(0.8 * Fit.GIB, logits) + (runtime + graphs) * Fit.GIB;
  }

  @Override
  public long sequences(Gpu gpu) {
    return server
        .value(VllmServer.MAX_REQUESTS)
        .flatMap(Arguments::tokens)
        .orElse(gpu.least() >= 70 && !gpu.isA100() ? 1024L : 256L);
  }

  @Override
  public int element() {
    return server.value("--dtype").filter(type -> type.matches("float(32)?")).isPresent() ? 4 : 2;
  }

  @Override
  public boolean narrowsCache() {
    return server.value("--kv-cache-dtype").filter(type -> type.startsWith("fp8")).isPresent();
  }

  @Override
  public Optional<String> quantization() {
    return server.value("--quantization");
  }

  private Optional<Double> utilization() {
    return server.value(VllmServer.MEMORY_SHARE).flatMap(VllmText::share);
  }

  private Optional<String> ifUnusual(String flag, String usualValues) {
    return server.value(flag).filter(value -> !value.matches(usualValues)).map(_ -> flag);
  }

  private Optional<String> firstOf(Mark mark) {
    return server.extraArgs().stream()
        .map(VllmOption::baseOf)
        .filter(flag -> VllmOptions.get(flag).has(mark))
        .findFirst();
  }
}
