package dev.plumbline.servers;

import dev.plumbline.config.Server;
import dev.plumbline.fit.Vllm;
import dev.plumbline.lock.LockedModel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** llama.cpp's {@code llama-server}. */
public record LlamaCppServer() implements ServerKind {
  @Override
  public String name() {
    return "llama.cpp";
  }

  @Override
  public ModelForm modelForm() {
    return ModelForm.GGUF_FILE;
  }

  @Override
  public boolean runsOwnCommand() {
    return false;
  }

  @Override
  public String keyVariable() {
    return "LLAMA_API_KEY";
  }

  /**
   * No seed is passed: llama.cpp would use it for every request, and so repeat its answers. Without
   * a seed, it picks a new one for each request.
   */
  @Override
  public List<String> command(Launch launch) {
    return Stream.concat(
            Stream.of(
                "llama-server",
                "--model",
                launch.model(),
                "--alias",
                launch.deployment().servedModelName(),
                "--host",
                launch.host(),
                "--port",
                Integer.toString(launch.port()),
                "--metrics"),
            launch.server().extraArgs().stream())
        .toList();
  }

  @Override
  public Map<String, Metric> metrics() {
    return Map.of(
        "llamacpp:requests_processing",
        Metric.RUNNING,
        "llamacpp:requests_deferred",
        Metric.WAITING,
        "llamacpp:n_decode_total",
        Metric.PROGRESS);
  }

  @Override
  public Map<String, String> environment(Launch launch) {
    return Map.of();
  }

  @Override
  public Optional<Long> context(Server server, @Nullable LockedModel model) {
    return server
        .option("--ctx-size")
        .or(() -> server.option("-c"))
        .flatMap(size -> Vllm.tokens(size.value()))
        .filter(size -> size > 0);
  }
}
