package dev.plumbline.launch;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Mount;
import dev.plumbline.config.Profile;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedImage;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.platform.Platform;
import dev.plumbline.servers.Launch;
import dev.plumbline.servers.ServerKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How one server process is started.
 *
 * @param step the command that starts a Slurm job step; empty in a local run
 * @param server the server's command, including the container command unless the step starts the
 *     container
 * @param environment variables added to the job's environment. A secret is still only the name of
 *     its variable
 */
public record ServerCommand(
    ServerProcess process,
    List<String> step,
    List<String> server,
    Map<String, Binding> environment) {
  /** The job keeps the attempt's random key in this variable. */
  public static final VariableName KEY = new VariableName("PLUMB_API_KEY");

  /** The first line of a server's log, unless its step never started. */
  public static final String STARTED = "plumb: starting";

  /**
   * Runs a server on its own GPUs, with its own cache, until stdin closes. Closing stdin reaches
   * every node without the Slurm controller, and happens automatically if the job is killed. A
   * signal to {@code srun} would kill the server without a clean shutdown.
   */
  private static final String SUPERVISOR =
      """
      echo "plumb: starting $0"
      first=$1 count=$2
      shift 2
      if [ "$count" -gt 0 ]; then
        all=${CUDA_VISIBLE_DEVICES:-$(seq -s, 0 $((first + count - 1)))}
        own=$(echo "$all," | cut -d, -f$((first + 1))-$((first + count)))
        export CUDA_VISIBLE_DEVICES="$own" APPTAINERENV_CUDA_VISIBLE_DEVICES="$own"
      fi
      cache=$(mktemp -d /tmp/plumb.XXXXXX) || exit
      export VLLM_CACHE_ROOT="$cache" APPTAINERENV_VLLM_CACHE_ROOT="$cache"
      trap : TERM
      exec 3<&0
      "$@" 3<&- </dev/null &
      server=$!
      { read -r _ <&3; kill $server; sleep 10; kill -9 $server; } >/dev/null 2>&1 &
      while wait $server; status=$?; kill -0 $server 2>/dev/null; do :; done
      kill -TERM -$$ 2>/dev/null
      for stray in $(grep -lsE "^[0-9]+ \\(.*\\) . [0-9]+ $$ " /proc/[0-9]*/stat | cut -d/ -f3); do
        [ "$stray" = $$ ] || kill -9 "$stray" 2>/dev/null
      done
      rm -rf "$cache"
      exit $status
      """;

  public static ServerCommand of(
      ResolvedPlan plan, ServerProcess process, Placement placement, RandomSeeds seeds) {
    Launch launch = launch(plan, process, placement, seeds.of(process));
    ServerKind kind = ServerKind.of(launch.server().type());
    Profile profile = plan.selectedProfile().profile();

    ResolvedImage image = process.deployment().image();
    List<Mount> mounts = new ArrayList<>(plan.containerMounts());
    Map<String, Binding> environment = new TreeMap<>();

    if (launch.commit() != null) {
      environment.put("PLUMB_MODEL_REVISION", new Binding.Literal(launch.commit()));
    }
    if (image != null) {
      environment.put("PYTHONNOUSERSITE", new Binding.Literal("1"));
      if (mountsHubCache(plan, process.deployment())) {
        mounts.add(new Mount(placement.hubCache(), placement.hubCache(), false));
        environment.put("HF_HUB_CACHE", new Binding.Literal(placement.hubCache().text()));
      }
    }
    List<String> words = new ArrayList<>(kind.command(launch));
    AbsolutePath program =
        image == null || kind.runsOwnCommand()
            ? process.deployment().executable()
            : image.locked().inspection().serving().executablePath();
    if (program != null) {
      words.set(0, program.text());
    }
    SecretArguments.variablesIn(words)
        .forEach(name -> environment.put(name, new Binding.Secret(new VariableName(name))));
    environment.putAll(process.server().environment());
    kind.environment(launch)
        .forEach((name, value) -> environment.put(name, new Binding.Literal(value)));
    // A command may start any of the known servers, so each gets the key under its own name.
    Stream.of(ServerType.values())
        .forEach(
            type -> environment.put(ServerKind.of(type).keyVariable(), new Binding.Secret(KEY)));

    Platform platform = Platform.of(profile);
    List<String> step =
        new ArrayList<>(
            platform.step(plan, process.name(), placement.hosts().get(process.node()), true));
    List<String> server = new ArrayList<>();
    if (image != null) {
      Containers container =
          new Containers(
              image.locked().path(), mounts, List.copyOf(environment.keySet()), process.gpus() > 0);
      if (profile.runtime() == Profile.ContainerRuntime.APPTAINER) {
        server.addAll(container.apptainer());
        container
            .variables()
            .forEach(name ->
                environment.put(
                    Containers.APPTAINER_PREFIX + name, requireNonNull(environment.remove(name))));
      } else if (platform.startsEnroot()) {
        step.addAll(container.pyxis());
      } else {
        server.addAll(container.enroot());
      }
    }
    server.addAll(SecretArguments.filling(words));
    return new ServerCommand(process, step, server, environment);
  }

  private static Launch launch(
      ResolvedPlan plan, ServerProcess process, Placement placement, long seed) {
    ResolvedDeployment deployment = process.deployment();
    ServerProcess.Address rendezvous = process.rendezvous();
    return new Launch(
        deployment,
        new ResolvedArguments(plan).server(deployment),
        deployment
            .modelOnDisk()
            .map(path ->
                deployment.image() == null
                    ? path
                    : Mount.inside(plan.containerMounts(), path).orElseThrow())
            .map(AbsolutePath::text)
            .orElse(deployment.authored().model().text()),
        plan.pins() != null
                && plan.pins().get(deployment.pinKey()) instanceof Pin.Commit(String commit)
            ? commit
            : null,
        placement.listen(process.node()),
        placement.port(process.http()),
        placement.port(process.internal()),
        seed,
        process.rank(),
        rendezvous == null
            ? null
            : new Launch.Rendezvous(
                placement.hosts().get(rendezvous.node()), placement.port(rendezvous)));
  }

  /** A container needs the Hub cache for a model or a tokenizer that is on the Hub. */
  public static boolean mountsHubCache(ResolvedPlan plan, ResolvedDeployment deployment) {
    return deployment.image() != null
        && (deployment.modelOnDisk().isEmpty()
            || plan.extraInputs().pins().values().stream().anyMatch(Pin.Commit.class::isInstance));
  }

  /** The whole command. It must lead a process group of its own, as a Slurm step does. */
  public List<String> words() {
    List<String> supervisor =
        List.of(
            "/bin/sh",
            "-c",
            SUPERVISOR,
            process.name(),
            Integer.toString(process.firstGpu()),
            Integer.toString(process.gpus()));
    return Stream.of(step, supervisor, server).flatMap(List::stream).toList();
  }
}
