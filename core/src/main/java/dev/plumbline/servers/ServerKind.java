package dev.plumbline.servers;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.fit.MemorySettings;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.servers.vllm.VllmServer;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that differs between the types of server. Every type speaks OpenAI's API, and is probed and
 * measured through that. No code outside this package asks which type a server has.
 *
 * <p>To add a type, add its word to {@link ServerType}, write a class that implements this
 * interface, and return it from {@link #of(ServerType)}. The default methods suit a server of which
 * nothing more is known.
 */
public interface ServerKind {
  /** The variable that holds the attempt's key, in the job and in every server. */
  String KEY_VARIABLE = "PLUMB_API_KEY";

  /** The variable from which a command can read its random seed. */
  String SEED_VARIABLE = "PLUMB_SEED";

  static ServerKind of(ServerType type) {
    return switch (type) {
      case VLLM -> new VllmServer();
      case LLAMA_CPP -> new LlamaCppServer();
      case COMMAND -> new CommandServer();
      case EXTERNAL -> new ExternalServer();
    };
  }

  static ServerKind of(Server server) {
    return of(server.type());
  }

  /**
   * A {@code command} may start any known server. So every server gets the variables of all kinds,
   * and is searched for the metrics and file options of all kinds.
   */
  static Stream<ServerKind> all() {
    return Stream.of(ServerType.values()).map(ServerKind::of);
  }

  /** What a server takes as its model. */
  enum ModelForm {
    /** A folder with {@code config.json}, or a name on the Hub. */
    FOLDER,
    /** One {@code .gguf} file on disk. */
    GGUF_FILE,
    /** Anything that the server's command accepts. */
    ANY
  }

  /** What a metric tells. */
  enum Metric {
    RUNNING,
    WAITING,
    CACHE_USE,
    PREEMPTIONS,
    /** The prompt tokens that were looked for in the prefix cache. */
    PROMPT_TOKENS,
    /** Those of them that were found. */
    CACHED_TOKENS,
    /** A count that grows while the server generates. */
    PROGRESS
  }

  /** A key of a deployment that only some types support. */
  enum Feature {
    EXPERT_PARALLEL,
    IO_PROCESSOR_PLUGIN,
    REPLICA_ON_SEVERAL_NODES
  }

  /** Something that a user sets in {@code extra_args}, under a name that depends on the type. */
  enum Setting {
    /** The most tokens of a request and its answer. */
    CONTEXT,
    /** The share of each GPU's memory. */
    MEMORY_SHARE,
    /** The most requests that one replica runs at once. */
    MAX_REQUESTS
  }

  /** What an option reads from disk. */
  enum FileOption {
    FILE,
    /** A file of code, which a container gets even if no mount contains it. */
    PLUGIN,
    /** A folder. A value that does not start like a path is a name, such as a Hub repository. */
    FOLDER_OR_NAME
  }

  // What it is.

  ServerType type();

  /** The type's name in messages. */
  String name();

  ModelForm modelForm();

  /** Stored plans are checked against this, so a type may gain a feature but never lose one. */
  default boolean supports(Feature feature) {
    return false;
  }

  // Its program.

  /** The program to find on PATH where there is no container. Empty if none is looked for. */
  Optional<String> program(Server server);

  /** Whether the run file gives its program. If not, the image or PATH does. */
  default boolean runsOwnCommand() {
    return false;
  }

  /** Whether it can run in an image that was found to hold a server of that type. */
  default boolean runsInImageOf(ServerType found) {
    return runsOwnCommand() || found == type();
  }

  /**
   * Shell commands that look for the server inside an image, without a GPU. They set {@code server}
   * to its path and {@code version} to its version, and fail if the image does not have it.
   */
  default Optional<String> imageSearch() {
    return Optional.empty();
  }

  /** Its command line. The first word is replaced by the program's path, where the plan has one. */
  List<String> command(Launch launch);

  /** The variables that the job sets for it, which override those of the run file. */
  default Map<String, String> environment(Launch launch) {
    return Map.of();
  }

  /** The variable from which it reads the key that requests must have. */
  default String keyVariable() {
    return KEY_VARIABLE;
  }

  /** The variables that name folders for its compile cache. */
  default List<String> cacheVariables() {
    return List.of();
  }

  /** The Prometheus metrics that a job reads, by name. */
  default Map<String, Metric> metrics() {
    return Map.of();
  }

  /** The CPUs of a process on GPUs: one for each GPU, one for the engine and one for HTTP. */
  static int cpus(int gpus) {
    return gpus + 2;
  }

  /** How many of a node's planned replicas one process runs, as its data-parallel ranks. */
  default int ranks(Server server) {
    return 1;
  }

  // What its arguments mean.

  /** The option in {@code extra_args} that gives this setting. */
  default Optional<String> option(Setting setting) {
    return Optional.empty();
  }

  /** The setting's value and its place, if the deployment gives it. */
  default Optional<Located<String>> setting(Setting setting, Located<Deployment> deployment) {
    return option(setting).flatMap(flag -> ExtraArguments.valueOf(flag, deployment));
  }

  /** The most tokens of a request and its answer, if that is known. */
  default Optional<Long> context(Server server, @Nullable LockedModel model) {
    return Optional.empty();
  }

  /** Whether it serves embeddings, classes or scores, and so has no chat route. */
  default boolean pools(Server server) {
    return false;
  }

  /** The user's random seed, from which the seeds of all replicas follow. */
  default Optional<String> randomSeed(Server server) {
    return server.environment().get(SEED_VARIABLE) instanceof Binding.Literal(String value)
        ? Optional.of(value)
        : server.value("--seed");
  }

  /** Whether all its processes start from one random seed, unless the job gives each its own. */
  default boolean hasFixedDefaultSeed() {
    return false;
  }

  /** The arguments that make it start every request from the same random seed. */
  default List<Place> seedsOfEveryRequest(Located<Deployment> deployment) {
    return List.of();
  }

  /** The share of each GPU's memory that it takes at the start; zero if that is not known. */
  default double memoryShare(Server server) {
    return 0;
  }

  /** Empty if there is no estimate of memory for this type. */
  default Optional<MemorySettings> memory(Server server, @Nullable String release) {
    return Optional.empty();
  }

  /** Empty if it is not known how this type uses a model's template and settings. */
  default Optional<ServedModel> served(
      Located<Deployment> deployment, @Nullable LockedModel model) {
    return Optional.empty();
  }

  // What it reads besides its model. These inputs are pinned, and pins are part of a run's id.

  default Map<String, FileOption> fileOptions() {
    return Map.of();
  }

  default List<ExtraModel> extraModels(Server server) {
    return List.of();
  }

  default List<ExtraRepository> extraRepositories(Deployment deployment) {
    return List.of();
  }

  /** Whether it may read something from the Hub that a job cannot download for it beforehand. */
  default boolean mayNeedHub(Deployment deployment) {
    return deployment
        .server()
        .arguments()
        .anyMatch(
            word -> Arguments.mayNameRepository(word) && !word.endsWith(deployment.model().text()));
  }

  /** Whether it downloads into another folder than the user's Hub cache. */
  default boolean hasOwnCache(Server server) {
    return server.option("--download-dir").isPresent()
        || server.environment().containsKey("HF_HUB_CACHE");
  }

  // Its rules.

  /**
   * Options that {@code extra_args} may not have, not even in a stored plan. So this set must never
   * grow. Refuse any other option in {@link #rules}.
   */
  default Set<String> forbiddenOptions() {
    return Set.of();
  }

  default ServerRules rules() {
    return new ServerRules() {};
  }
}
