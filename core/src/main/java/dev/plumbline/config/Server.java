package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Interval;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Characters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a deployment's servers are started and watched. */
public record Server(
    ServerType type,
    @Nullable ImageReference image,
    @Nullable List<String> command,
    @Nullable List<String> urls,
    Binding.@Nullable Secret apiKey,
    Interval startupTimeout,
    Interval distributedInitTimeout,
    Interval leadBootStandoff,
    Interval rankLaunchStagger,
    String readinessPath,
    boolean enableExpertParallel,
    @Nullable Identifier ioProcessorPlugin,
    Backpressure queueBackpressure,
    List<String> extraArgs,
    Map<String, Binding> environment) {

  private static final Format URL_PATH =
      Format.of("a URL path that starts with one `/`, without whitespace, `?` or `#`", "/health")
          .matching("/(?!/)[^?#" + Characters.CONTROL + Characters.SPACE + "]*");
  static final Shape<Server> SHAPE = Shapes.object(Server::declare);

  /** An option's value, and the item of {@code extraArgs} that has it. */
  public record Option(String value, int item) {}

  /**
   * The value after the flag's {@code =}, or else in the next item; empty text if it has neither.
   */
  public Optional<Option> option(String flag) {
    for (int i = 0; i < extraArgs.size(); i++) {
      String item = extraArgs.get(i);
      if (flagOf(item).equals(flag)) {
        if (item.length() > flag.length()) {
          return Optional.of(new Option(item.substring(flag.length() + 1), i));
        }
        boolean hasValue = i + 1 < extraArgs.size() && !extraArgs.get(i + 1).startsWith("--");
        return Optional.of(hasValue ? new Option(extraArgs.get(i + 1), i + 1) : new Option("", i));
      }
    }
    return Optional.empty();
  }

  /** The part of an argument before any {@code =}. Servers take {@code _} for {@code -} there. */
  public static String flagOf(String argument) {
    int equals = argument.indexOf('=');
    return (equals < 0 ? argument : argument.substring(0, equals)).replace('_', '-');
  }

  /** The words of {@code command}, and then those of {@code extraArgs}. */
  public Stream<String> arguments() {
    return Stream.concat(Stream.ofNullable(command).flatMap(List::stream), extraArgs.stream());
  }

  /** The value alone of an {@link #option}. */
  public Optional<String> value(String flag) {
    return option(flag).map(Option::value);
  }

  /** The same server with another command line. */
  public Server withArguments(@Nullable List<String> newCommand, List<String> newExtraArgs) {
    return with(newCommand, urls, newExtraArgs);
  }

  boolean isExternal() {
    return type == ServerType.EXTERNAL;
  }

  Server withoutUrls() {
    return with(command, null, extraArgs);
  }

  private Server with(
      @Nullable List<String> newCommand,
      @Nullable List<String> newUrls,
      List<String> newExtraArgs) {
    return new Server(
        type,
        image,
        newCommand,
        newUrls,
        apiKey,
        startupTimeout,
        distributedInitTimeout,
        leadBootStandoff,
        rankLaunchStagger,
        readinessPath,
        enableExpertParallel,
        ioProcessorPlugin,
        queueBackpressure,
        newExtraArgs,
        environment);
  }

  private static Server declare(Fields<Server> f) {
    f.refuse("port", "remove it: the plan gives each replica a port of its own");
    return new Server(
        f.key("type", ServerType.SHAPE, Server::type).doc("The kind of server.").required(),
        f.key("image", ImageReference.SHAPE, Server::image)
            .doc("Its container image. Required, unless the profile has `container_runtime: none`.")
            .orOmit(),
        f.key("command", Shapes.list(Format.TEXT), Server::command)
            .doc(
                "For `type: command`: program and arguments, with `{model}`, `{name}`, `{host}`, `{port}` and `{seed}`.")
            .orOmit(),
        f.key("urls", Shapes.nonEmptyList(Format.TEXT), Server::urls)
            .doc(
                "For `type: external`: the address of each server, such as `http://gpu-7:8000/v1`.")
            .orOmit(),
        f.key("api_key", Binding.Secret.SHAPE, Server::apiKey)
            .doc("For `type: external`: the key that the servers ask for.")
            .orOmit(),
        f.key("startup_timeout", Interval.DURATION, Server::startupTimeout)
            .doc("How long the server may take to become ready.")
            .orElse(new Interval("15m")),
        f.key("distributed_init_timeout", Interval.DURATION, Server::distributedInitTimeout)
            .doc("How long the ranks of a replica may take to find each other.")
            .orElse(new Interval("10m")),
        f.key("lead_boot_standoff", Interval.DELAY, Server::leadBootStandoff)
            .doc(
                "The first replica starts alone, to fill the caches. The others start when it is ready, or after this time.")
            .orElse(new Interval("60s")),
        f.key("rank_launch_stagger", Interval.DELAY, Server::rankLaunchStagger)
            .doc("The delay between the starts of the other replicas.")
            .orElse(new Interval("5s")),
        f.key("readiness_path", URL_PATH, Server::readinessPath)
            .doc("The URL path that returns status 200 when the server is ready.")
            .orElse("/health"),
        f.key("enable_expert_parallel", Shapes.BOOLEAN, Server::enableExpertParallel)
            .doc("vLLM's expert parallelism.")
            .orElse(false),
        f.key("io_processor_plugin", Identifier.SHAPE, Server::ioProcessorPlugin)
            .doc("vLLM's IO processor plugin.")
            .orOmit(),
        f.key("queue_backpressure", Backpressure.SHAPE, Server::queueBackpressure)
            .doc("When to answer with status 429.")
            .orEmpty(),
        f.key("extra_args", Shapes.list(Format.TEXT), Server::extraArgs)
            .doc("Extra server arguments, one per list item.")
            .orEmpty(),
        f.key("environment", Shapes.map(VariableName.FORMAT, Binding.SHAPE), Server::environment)
            .doc("The server's environment variables.")
            .orEmpty());
  }
}
