package dev.plumbline.servers;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** llama.cpp's {@code llama-server}. */
record LlamaCppServer() implements ServerKind {
  private static final String PROGRAM = "llama-server";
  private static final Set<String> SET_BY_JOB =
      Set.of(
          "--alias",
          "-a",
          "--api-key",
          "--api-key-file",
          "--hf-repo",
          "-hf",
          "-hfr",
          "--host",
          "--model",
          "-m",
          "--model-url",
          "-mu",
          "--port");

  @Override
  public ServerType type() {
    return ServerType.LLAMA_CPP;
  }

  @Override
  public String name() {
    return "llama.cpp";
  }

  @Override
  public ModelForm modelForm() {
    return ModelForm.GGUF_FILE;
  }

  @Override
  public Optional<String> program(Server server) {
    return Optional.of(PROGRAM);
  }

  @Override
  public Optional<String> imageSearch() {
    return Optional.of(
        """
        server=$(PATH=$PATH:/app command -v llama-server) && {
          version=$("$server" --version 2>&1 | sed -n 's/^version: \\([^ ]*\\).*/\\1/p')
          version=${version:-unknown}
        }
        """);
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
                PROGRAM,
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
  public Optional<Long> context(Server server, @Nullable LockedModel model) {
    return server
        .option("--ctx-size")
        .or(() -> server.option("-c"))
        .flatMap(size -> Arguments.tokens(size.value()))
        .filter(size -> size > 0);
  }

  @Override
  public List<Place> seedsOfEveryRequest(Located<Deployment> deployment) {
    return Stream.of("--seed", "-s")
        .flatMap(flag -> ExtraArguments.valueOf(flag, deployment).stream())
        .filter(seed -> !seed.value().equals("-1"))
        .map(Located::place)
        .toList();
  }

  @Override
  public Map<String, FileOption> fileOptions() {
    return Stream.of(
            "--chat-template",
            "--chat-template-file",
            "--control-vector",
            "--grammar-file",
            "--json-schema-file",
            "--lora",
            "--mmproj",
            "--model-draft",
            "-md")
        .collect(Collectors.toMap(flag -> flag, _ -> FileOption.FILE));
  }

  @Override
  public Set<String> forbiddenOptions() {
    return SET_BY_JOB;
  }
}
