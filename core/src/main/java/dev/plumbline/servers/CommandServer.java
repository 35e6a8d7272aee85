package dev.plumbline.servers;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.servers.vllm.VllmServer;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Any server, started by the run file's own {@code command}. */
record CommandServer() implements ServerKind, ServerRules {

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(model|name|host|port|seed)}");

  /** The arguments of a command are read as vLLM's, since that is what most commands start. */
  private static final ServerKind LIKELY = new VllmServer();

  @Override
  public ServerType type() {
    return ServerType.COMMAND;
  }

  @Override
  public String name() {
    return "the command";
  }

  @Override
  public ModelForm modelForm() {
    return ModelForm.ANY;
  }

  @Override
  public boolean runsOwnCommand() {
    return true;
  }

  @Override
  public Optional<String> program(Server server) {
    return Stream.ofNullable(server.command())
        .flatMap(List::stream)
        .findFirst()
        .filter(program -> !program.startsWith("/"));
  }

  @Override
  public List<String> command(Launch launch) {
    Map<String, String> values =
        Map.of(
            "model",
            launch.model(),
            "name",
            launch.deployment().servedModelName(),
            "host",
            launch.host(),
            "port",
            Integer.toString(launch.port()),
            "seed",
            Long.toString(launch.seed()));
    return Stream.concat(
            requireNonNull(launch.server().command()).stream()
                .map(word ->
                    PLACEHOLDER
                        .matcher(word)
                        .replaceAll(match ->
                            Matcher.quoteReplacement(requireNonNull(values.get(match.group(1)))))),
            launch.server().extraArgs().stream())
        .toList();
  }

  @Override
  public Map<String, String> environment(Launch launch) {
    return Map.of(SEED_VARIABLE, Long.toString(launch.seed()));
  }

  /**
   * SGLang's, since it has no type of its own. Its {@code generation_tokens_total} grows only when
   * an answer ends, and so does not show that a long answer is under way.
   */
  @Override
  public Map<String, Metric> metrics() {
    return Map.of(
        "sglang:num_running_reqs", Metric.RUNNING,
        "sglang:num_queue_reqs", Metric.WAITING,
        "sglang:token_usage", Metric.CACHE_USE,
        "sglang:num_retracted_requests_total", Metric.PREEMPTIONS,
        "sglang:prompt_tokens_total", Metric.PROMPT_TOKENS,
        "sglang:cached_tokens_total", Metric.CACHED_TOKENS,
        "sglang:realtime_tokens_total", Metric.PROGRESS);
  }

  @Override
  public Optional<String> option(Setting setting) {
    return LIKELY.option(setting);
  }

  @Override
  public boolean pools(Server server) {
    return LIKELY.pools(server);
  }

  @Override
  public ServerRules rules() {
    return this;
  }

  @Override
  public void randomSeed(Located<Deployment> deployment, Findings findings) {
    Server server = deployment.value().server();
    if (Stream.ofNullable(server.command())
            .flatMap(List::stream)
            .noneMatch(word -> word.contains("{seed}"))
        && server
            .arguments()
            .anyMatch(word -> Server.flagOf(word).equals("--seed") || word.matches("(.*/)?vllm"))) {
      findings
          .report(
              Code.ANSWERS_REPEAT,
              deployment.at("server", "command"),
              "every server starts with the same random seed, so shards and replicas repeat each other's answers")
          .given(deployment.at("server", "extra_args"))
          .help("pass `--seed, \"{seed}\"` in the command, which gives each server its own");
    }
  }
}
