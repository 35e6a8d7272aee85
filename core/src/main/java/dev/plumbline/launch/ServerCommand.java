package dev.plumbline.launch;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Mount;
import dev.plumbline.config.Profile;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedImage;
import dev.plumbline.plan.ResolvedPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How one server process is started.
 *
 * @param step starts a Slurm job step; empty in a local run
 * @param server the server, inside its container if that is not the step's doing
 * @param environment beyond the job's own. A secret is still only the name of its variable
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

  private static final List<String> KEY_READERS =
      List.of(KEY.text(), "VLLM_API_KEY", "LLAMA_API_KEY");

  /**
   * Runs a server on its own GPUs, with a cache of its own, until stdin closes. That reaches every
   * node without the controller, and happens by itself if the job is killed. A signal to {@code
   * srun} would kill the server outright.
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
    long seed = seeds.of(process);
    Profile profile = plan.selectedProfile().profile();
    ServerArguments arguments = new ServerArguments(plan, process, placement, seed);
    ResolvedImage image = process.deployment().image();
    List<Mount> mounts = new ArrayList<>(plan.containerMounts());
    Map<String, Binding> environment = new TreeMap<>();
    if (process.server().type() == ServerType.VLLM) {
      environment.put(
          "VLLM_PORT", new Binding.Literal(Integer.toString(placement.port(process.internal()))));
      environment.put("VLLM_NO_USAGE_STATS", new Binding.Literal("1"));
    }
    arguments
        .commit()
        .ifPresent(commit -> environment.put("PLUMB_MODEL_REVISION", new Binding.Literal(commit)));
    if (image != null) {
      environment.put("PYTHONNOUSERSITE", new Binding.Literal("1"));
      if (mountsHubCache(plan, process.deployment())) {
        mounts.add(new Mount(placement.hubCache(), placement.hubCache(), false));
        environment.put("HF_HUB_CACHE", new Binding.Literal(placement.hubCache().text()));
      }
    }
    List<String> words = arguments.words();
    SecretArguments.variablesIn(words)
        .forEach(name -> environment.put(name, new Binding.Secret(new VariableName(name))));
    environment.putAll(process.server().environment());
    if (process.server().type() == ServerType.COMMAND) {
      environment.put(RandomSeeds.VARIABLE, new Binding.Literal(Long.toString(seed)));
    }
    KEY_READERS.forEach(name -> environment.put(name, new Binding.Secret(KEY)));

    boolean isLocal = profile.scheduler().isLocal();
    List<String> step =
        new ArrayList<>(
            isLocal
                ? List.of()
                : step(plan, process.name(), placement.hosts().get(process.node()), true));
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
      } else if (isLocal) {
        server.addAll(container.enroot());
      } else {
        step.addAll(container.pyxis());
      }
    }
    server.addAll(SecretArguments.filling(words));
    return new ServerCommand(process, step, server, environment);
  }

  /** A container needs it for a model or a tokenizer that is on the Hub. */
  public static boolean mountsHubCache(ResolvedPlan plan, ResolvedDeployment deployment) {
    return deployment.image() != null
        && (deployment.modelOnDisk().isEmpty()
            || plan.extraInputs().pins().values().stream().anyMatch(Pin.Commit.class::isInstance));
  }

  /**
   * A step with all the node's GPUs, or with none. Slurm would hand out parts of them in the order
   * in which steps happen to arrive, so the supervisor picks its own.
   */
  public static List<String> step(ResolvedPlan plan, String name, String host, boolean withGpus) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "srun",
                "--job-name=" + name,
                "--nodes=1",
                "--ntasks=1",
                "--nodelist=" + host,
                "--overlap",
                "--export=ALL",
                "--cpus-per-task=" + plan.client().authored().cpus(),
                "--cpu-bind=none",
                "--mpi=none"));
    BatchScripts.gpuGres(plan).ifPresent(gres -> words.add("--gres=" + (withGpus ? gres : "none")));
    return words;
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
