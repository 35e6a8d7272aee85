package dev.plumbline.servers.vllm;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.fit.MemorySettings;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.plan.ResolvedTopology;
import dev.plumbline.servers.ExtraModel;
import dev.plumbline.servers.ExtraRepository;
import dev.plumbline.servers.Launch;
import dev.plumbline.servers.ServedModel;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.servers.ServerKind.FileOption;
import dev.plumbline.servers.ServerRules;
import dev.plumbline.shape.Located;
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
  static final String CONTEXT = "--max-model-len";
  static final String MEMORY_SHARE = "--gpu-memory-utilization";
  static final String MAX_REQUESTS = "--max-num-seqs";
  static final String DATA_PARALLEL = "--data-parallel-size";

  /** The first release with {@code --distributed-timeout-seconds}. */
  private static final int HAS_TIMEOUT = 18;

  /**
   * Before this release, processes that search for free ports from {@code VLLM_PORT} at once may
   * choose the same.
   */
  private static final int SHARES_PORTS = 28;

  private static final double DEFAULT_MEMORY_SHARE = 0.9;
  private static final String PROGRAM = "vllm";
  private static final String SEED = "--seed";
  private static final String REVISION = "--revision";
  private static final String RUST_FRONTEND = "VLLM_USE_RUST_FRONTEND";
  private static final String NO_USAGE_STATS = "VLLM_NO_USAGE_STATS";

  @Override
  public ServerType type() {
    return ServerType.VLLM;
  }

  @Override
  public String name() {
    return "vLLM";
  }

  @Override
  public ModelForm modelForm() {
    return ModelForm.FOLDER;
  }

  @Override
  public boolean supports(Feature feature) {
    return true;
  }

  @Override
  public Optional<String> program(Server server) {
    return Optional.of(PROGRAM);
  }

  @Override
  public Optional<String> imageSearch() {
    return Optional.of(
        """
        server=$(command -v vllm) && {
          version=$(python3 -c 'from importlib.metadata import version; print(version("vllm"))') || :
        }
        """);
  }

  @Override
  public List<String> cacheVariables() {
    return List.of("VLLM_CACHE_ROOT");
  }

  @Override
  public String keyVariable() {
    return "VLLM_API_KEY";
  }

  @Override
  public Map<String, Metric> metrics() {
    return Map.of(
        "vllm:num_requests_running",
        Metric.RUNNING,
        "vllm:num_requests_waiting",
        Metric.WAITING,
        "vllm:kv_cache_usage_perc",
        Metric.CACHE_USE,
        "vllm:num_preemptions_total",
        Metric.PREEMPTIONS,
        "vllm:prefix_cache_queries_total",
        Metric.PROMPT_TOKENS,
        "vllm:prefix_cache_hits_total",
        Metric.CACHED_TOKENS,
        "vllm:generation_tokens_total",
        Metric.PROGRESS,
        "vllm:prompt_tokens_total",
        Metric.PROGRESS);
  }

  @Override
  public Map<String, String> environment(Launch launch) {
    Launch.Rendezvous rendezvous = launch.rendezvous();
    Map<String, String> variables = new TreeMap<>();
    // Left to itself, vLLM takes the address of the route to the internet, which a node may lack.
    variables.put("VLLM_HOST_IP", rendezvous == null ? "127.0.0.1" : rendezvous.ownAddress());
    if (ranks(launch.server()) == 1
        && (rendezvous == null || minor(launch).orElse(0) >= SHARES_PORTS)) {
      variables.put("VLLM_PORT", Integer.toString(launch.internalPort()));
    }
    if (!launch.server().environment().containsKey(NO_USAGE_STATS)) {
      variables.put(NO_USAGE_STATS, "1");
    }
    // The plugin that asks for the key on every route runs only in the Python frontend.
    if (!launch.server().environment().containsKey(RUST_FRONTEND)) {
      variables.put(RUST_FRONTEND, "0");
    }
    return variables;
  }

  @Override
  public Optional<Long> context(Server server, @Nullable LockedModel model) {
    VllmMemory settings = VllmMemory.of(server, null);
    return settings
        .context()
        .or(() ->
            Optional.ofNullable(model)
                .filter(known -> !known.scalesPositions() && !settings.overridesConfig())
                .map(LockedModel::context)
                .map(Integer::longValue));
  }

  @Override
  public int ranks(Server server) {
    return server
        .value(DATA_PARALLEL)
        .filter(size -> size.matches("[1-9][0-9]{0,3}"))
        .map(Integer::valueOf)
        .orElse(1);
  }

  @Override
  public Optional<String> option(Setting setting) {
    return Optional.of(
        switch (setting) {
          case CONTEXT -> CONTEXT;
          case MEMORY_SHARE -> MEMORY_SHARE;
          case MAX_REQUESTS -> MAX_REQUESTS;
        });
  }

  @Override
  public boolean pools(Server server) {
    return server.ioProcessorPlugin() != null
        || Stream.of("--runner", "--convert", "--task")
            .flatMap(flag -> server.value(flag).stream())
            .anyMatch(value -> value.matches("pooling|embed(ding)?|classify|score|reward"));
  }

  @Override
  public boolean hasFixedDefaultSeed() {
    return true;
  }

  @Override
  public double memoryShare(Server server) {
    return server
        .value(MEMORY_SHARE)
        .map(value -> VllmText.share(value).orElse(0.0))
        .orElse(DEFAULT_MEMORY_SHARE);
  }

  @Override
  public Optional<MemorySettings> memory(Server server, @Nullable String release) {
    return Optional.of(VllmMemory.of(server, release));
  }

  @Override
  public Optional<ServedModel> served(Located<Deployment> deployment, @Nullable LockedModel model) {
    return Optional.of(new VllmModel(deployment, model));
  }

  @Override
  public Map<String, FileOption> fileOptions() {
    return VllmInputs.FILE_OPTIONS;
  }

  @Override
  public List<ExtraModel> extraModels(Server server) {
    return VllmInputs.models(server);
  }

  @Override
  public List<ExtraRepository> extraRepositories(Deployment deployment) {
    return VllmInputs.repositories(deployment);
  }

  @Override
  public boolean mayNeedHub(Deployment deployment) {
    return VllmInputs.mayNeedHub(deployment);
  }

  @Override
  public ServerRules rules() {
    return new VllmRules();
  }

  @Override
  public List<String> command(Launch launch) {
    Server server = launch.server();
    ResolvedTopology topology = launch.deployment().topology();
    int stages = topology.pipelineParallel();
    List<String> words =
        new ArrayList<>(
            List.of(PROGRAM, "serve", launch.model(), "--served-model-name=" + baseName(launch)));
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
          rendezvous.port());
      if (minor(launch).orElse(HAS_TIMEOUT) >= HAS_TIMEOUT) {
        add(words, "--distributed-timeout-seconds", server.distributedInitTimeout().seconds());
      }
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

  /** If requests name an adapter, the model below it needs another name. */
  private static String baseName(Launch launch) {
    String requested = launch.deployment().servedModelName();
    return VllmInputs.models(launch.server()).stream()
            .anyMatch(each -> requested.equals(each.adapter()))
        ? requested + "-base"
        : requested;
  }

  private static Optional<Integer> minor(Launch launch) {
    return VllmText.minor(launch.release());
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
