package dev.plumbline.servers;

import dev.plumbline.config.Server;
import dev.plumbline.fit.Vllm;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.plan.ResolvedTopology;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code vllm serve}. It is the only type whose replica may span nodes. */
public record VllmServer() implements ServerKind {
  public static final String SEED = "--seed";
  private static final String REVISION = "--revision";
  private static final String NO_USAGE_STATS = "VLLM_NO_USAGE_STATS";

  @Override
  public String name() {
    return "vLLM";
  }

  @Override
  public ModelForm modelForm() {
    return ModelForm.FOLDER;
  }

  @Override
  public boolean runsOwnCommand() {
    return false;
  }

  @Override
  public String keyVariable() {
    return "VLLM_API_KEY";
  }

  @Override
  public List<String> queueMetrics() {
    return List.of("vllm:num_requests_waiting");
  }

  @Override
  public List<String> progressMetrics() {
    return List.of("vllm:generation_tokens_total", "vllm:prompt_tokens_total");
  }

  @Override
  public Map<String, String> environment(Launch launch) {
    Map<String, String> variables =
        new TreeMap<>(Map.of("VLLM_PORT", Integer.toString(launch.internalPort())));
    if (!launch.server().environment().containsKey(NO_USAGE_STATS)) {
      variables.put(NO_USAGE_STATS, "1");
    }
    return variables;
  }

  @Override
  public Optional<Long> context(Server server, @Nullable LockedModel model) {
    Vllm settings = Vllm.of(server, null);
    return settings
        .context()
        .or(() ->
            Optional.ofNullable(model)
                .filter(known -> !known.scalesPositions() && !settings.overridesConfig())
                .map(LockedModel::context)
                .map(Integer::longValue));
  }

  @Override
  public List<String> command(Launch launch) {
    Server server = launch.server();
    ResolvedTopology topology = launch.deployment().topology();
    int stages = topology.pipelineParallel();
    List<String> words =
        new ArrayList<>(
            List.of(
                "vllm",
                "serve",
                launch.model(),
                "--served-model-name=" + launch.deployment().servedModelName()));
    add(words, "--host", launch.host(), "--port", launch.port());
    add(
        words,
        "--tensor-parallel-size",
        topology.tensorParallel(),
        "--distributed-executor-backend",
        topology.tensorParallel() * stages == 1 ? "uni" : "mp");
    Launch.Rendezvous rendezvous = launch.rendezvous();
    if (rendezvous != null) {
      add(
          words,
          "--data-parallel-backend",
          "mp",
          "--pipeline-parallel-size",
          stages,
          "--nnodes",
          stages,
          "--node-rank",
          launch.rank(),
          "--master-addr",
          rendezvous.host(),
          "--master-port",
          rendezvous.port(),
          "--distributed-timeout-seconds",
          server.distributedInitTimeout().seconds());
    }
    if (launch.rank() > 0) {
      add(words, "--headless");
    }
    if (server.enableExpertParallel()) {
      add(words, "--enable-expert-parallel");
    }
    if (server.ioProcessorPlugin() != null) {
      add(words, "--io-processor-plugin", server.ioProcessorPlugin());
    }
    add(words, SEED, launch.seed());
    // The commit takes the place of the branch that it was locked from.
    if (launch.commit() != null) {
      add(words, REVISION, launch.commit());
    }
    words.addAll(
        extraArgsWithout(
            server, launch.commit() != null ? List.of(SEED, REVISION) : List.of(SEED)));
    return words;
  }

  private static List<String> extraArgsWithout(Server server, List<String> flags) {
    List<String> extra = server.extraArgs();
    Set<Integer> removed = new HashSet<>();
    for (String flag : flags) {
      server
          .option(flag)
          .map(Server.Option::item)
          .ifPresent(item -> {
            removed.add(item);
            removed.add(Server.flagOf(extra.get(item)).equals(flag) ? item : item - 1);
          });
    }
    return IntStream.range(0, extra.size())
        .filter(i -> !removed.contains(i))
        .mapToObj(extra::get)
        .toList();
  }

  private static void add(List<String> words, Object... more) {
    Stream.of(more).map(Object::toString).forEach(words::add);
  }
}
