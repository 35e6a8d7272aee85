package dev.plumbline.launch;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Mount;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedImage;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.ResolvedTopology;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server's own command line, as it is inside its container if it has one. */
final class ServerArguments {
  private static final Pattern HOLE = Pattern.compile("\\{(model|name|host|port|seed)}");
  private static final String REVISION = "--revision";

  private final ResolvedPlan plan;
  private final ServerProcess process;
  private final Placement placement;
  private final ResolvedDeployment deployment;
  private final Server server;
  private final long seed;

  ServerArguments(ResolvedPlan plan, ServerProcess process, Placement placement, long seed) {
    this.seed = seed;
    this.plan = plan;
    this.process = process;
    this.placement = placement;
    this.deployment = process.deployment();
    this.server = new ResolvedArguments(plan).server(deployment);
  }

  List<String> words() {
    Map<String, String> values =
        Map.of(
            "model",
            model(),
            "name",
            deployment.servedModelName(),
            "host",
            placement.listen(process.node()),
            "port",
            Integer.toString(placement.port(process.http())),
            "seed",
            Long.toString(seed));
    List<String> template =
        switch (server.type()) {
          case VLLM ->
              List.of(
                  "vllm",
                  "serve",
                  "{model}",
                  "--served-model-name={name}",
                  "--host",
                  "{host}",
                  "--port",
                  "{port}");
          // It gets no seed: it would start every request from it, and so repeat its answers.
          // Without one, it draws a new seed for each request.
          case LLAMA_CPP ->
              List.of(
                  "llama-server",
                  "--model",
                  "{model}",
                  "--alias",
                  "{name}",
                  "--host",
                  "{host}",
                  "--port",
                  "{port}",
                  "--metrics");
          case COMMAND -> requireNonNull(server.command());
        };
    List<String> words = new ArrayList<>();
    template.forEach(word ->
        words.add(
            HOLE.matcher(word)
                .replaceAll(
                    hole -> Matcher.quoteReplacement(requireNonNull(values.get(hole.group(1)))))));
    program().ifPresent(path -> words.set(0, path.text()));
    words.addAll(server.type() == ServerType.VLLM ? vllm() : server.extraArgs());
    return words;
  }

  Optional<String> commit() {
    return plan.pins() != null
            && plan.pins().get(deployment.pinKey()) instanceof Pin.Commit(String commit)
        ? Optional.of(commit)
        : Optional.empty();
  }

  private Optional<AbsolutePath> program() {
    ResolvedImage image = deployment.image();
    return image == null || server.type() == ServerType.COMMAND
        ? Optional.ofNullable(deployment.executable())
        : Optional.of(image.locked().inspection().serving().executablePath());
  }

  private String model() {
    return deployment
        .modelOnDisk()
        .map(path ->
            deployment.image() == null
                ? path
                : Mount.inside(plan.containerMounts(), path).orElseThrow())
        .map(AbsolutePath::text)
        .orElse(deployment.authored().model().text());
  }

  private List<String> vllm() {
    ResolvedTopology topology = deployment.topology();
    int stages = topology.pipelineParallel();
    List<String> words = new ArrayList<>();
    add(
        words,
        "--tensor-parallel-size",
        topology.tensorParallel(),
        "--distributed-executor-backend",
        topology.tensorParallel() * stages == 1 ? "uni" : "mp");
    ServerProcess.Address rendezvous = process.rendezvous();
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
          process.rank(),
          "--master-addr",
          placement.hosts().get(rendezvous.node()),
          "--master-port",
          placement.port(rendezvous),
          "--distributed-timeout-seconds",
          server.distributedInitTimeout().seconds());
    }
    if (process.rank() > 0) {
      add(words, "--headless");
    }
    if (server.enableExpertParallel()) {
      add(words, "--enable-expert-parallel");
    }
    if (server.ioProcessorPlugin() != null) {
      add(words, "--io-processor-plugin", server.ioProcessorPlugin());
    }
    add(words, RandomSeeds.OPTION, seed);
    // The commit takes the place of the branch that it was locked from.
    commit().ifPresent(commit -> add(words, REVISION, commit));
    words.addAll(
        extraArgsWithout(
            commit().isPresent()
                ? List.of(RandomSeeds.OPTION, REVISION)
                : List.of(RandomSeeds.OPTION)));
    return words;
  }

  private List<String> extraArgsWithout(List<String> flags) {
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
