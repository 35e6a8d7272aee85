package dev.plumbline.launch;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Mount;
import dev.plumbline.config.Profile;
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
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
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
    List<String> step,
    Supervisor supervisor,
    List<String> server,
    Map<String, Binding> environment) {
  /** The job keeps the attempt's random key in this variable. */
  public static final VariableName KEY = new VariableName(ServerKind.KEY_VARIABLE);

  public static ServerCommand of(
      ResolvedPlan plan,
      ServerProcess process,
      Placement placement,
      Surroundings surroundings,
      RandomSeeds seeds) {
    Launch launch = launch(plan, process, placement, surroundings, seeds.of(process));
    ServerKind kind = ServerKind.of(launch.server());
    ResolvedImage image = process.deployment().image();
    List<String> words = new ArrayList<>(kind.command(launch));
    AbsolutePath program =
        image == null || kind.runsOwnCommand()
            ? process.deployment().executable()
            : image.locked().inspection().serving().executablePath();
    if (program != null) {
      words.set(0, program.text());
    }
    Map<String, Binding> environment = environment(plan, process, launch, surroundings, words);
    Supervisor supervisor = Supervisor.of(plan, process);
    List<String> stepVariables = List.of();
    List<String> stepOptions = List.of();
    List<String> server = new ArrayList<>();
    if (image != null) {
      List<AbsolutePath> writable =
          new ArrayList<>(
              needsHubCache(plan, process.deployment())
                  ? List.of(surroundings.hubCache())
                  : List.of());
      if (Containers.usesPyxis(plan)) {
        writable.add(
            supervisor.folder()); // Only under Pyxis is the supervisor inside the container.
      }
      Containers container =
          new Containers(
              image.locked().path(),
              mounts(plan, launch, surroundings, writable),
              List.copyOf(environment.keySet()),
              process.gpus() > 0);
      if (plan.selectedProfile().profile().runtime() == Profile.ContainerRuntime.APPTAINER) {
        server.addAll(container.apptainer());
        container
            .variables()
            .forEach(name ->
                environment.put(
                    Containers.APPTAINER_PREFIX + name, requireNonNull(environment.remove(name))));
      } else {
        environment.put(Containers.LOGIN_SHELL, new Binding.Literal("no"));
        if (Containers.usesPyxis(plan)) {
          stepVariables =
              Stream.of(
                      surroundings.forEnroot(),
                      List.of("CUDA_VISIBLE_DEVICES"),
                      environment.keySet())
                  .flatMap(Collection::stream)
                  .distinct()
                  .toList();
          stepOptions = container.pyxis(SharedRoot.of(plan, process, placement));
        } else {
          server.addAll(container.enroot(supervisor.cacheVariables()));
        }
      }
    }
    server.addAll(SecretArguments.filling(words));
    List<String> step =
        Platform.of(plan)
            .step(plan, process.name(), placement.hosts().get(process.node()), true, stepVariables);
    return new ServerCommand(
        Stream.concat(step.stream(), stepOptions.stream()).toList(),
        supervisor,
        server,
        environment);
  }

  /** A container needs the Hub cache for a model or a tokenizer that is on the Hub. */
  public static boolean needsHubCache(ResolvedPlan plan, ResolvedDeployment deployment) {
    return deployment.image() != null
        && (deployment.modelOnDisk().isEmpty()
            || plan.extraInputs().pins().values().stream().anyMatch(Pin.Commit.class::isInstance));
  }

  public ServerProcess process() {
    return supervisor.process();
  }

  /** The whole command. It must lead a process group of its own, as a Slurm step does. */
  public List<String> words(String supervisorScript) {
    return Stream.of(step, supervisor.words(supervisorScript), server)
        .flatMap(List::stream)
        .toList();
  }

  private static Launch launch(
      ResolvedPlan plan,
      ServerProcess process,
      Placement placement,
      Surroundings surroundings,
      long seed) {
    ResolvedDeployment deployment = process.deployment();
    ServerProcess.Address rendezvous = process.rendezvous();
    return new Launch(
        deployment,
        new ResolvedArguments(plan).server(deployment, surroundings.hubCache()),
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
                placement.addresses().get(rendezvous.node()),
                placement.port(rendezvous),
                placement.addresses().get(process.node())),
        deployment.image() == null
            ? surroundings.release()
            : deployment.image().locked().inspection().serving().runtimeVersion());
  }

  /** Later settings override earlier ones: the site's, the run file's, and last the job's own. */
  private static Map<String, Binding> environment(
      ResolvedPlan plan,
      ServerProcess process,
      Launch launch,
      Surroundings surroundings,
      List<String> command) {
    Map<String, Binding> environment = new TreeMap<>();
    BiConsumer<String, String> set =
        (name, value) -> environment.put(name, new Binding.Literal(value));
    Consumer<String> inherit =
        name -> environment.put(name, new Binding.Secret(new VariableName(name)));
    if (process.deployment().image() != null) {
      surroundings.inherited().forEach(inherit);
      set.accept("PYTHONNOUSERSITE", "1");
      if (needsHubCache(plan, process.deployment())) {
        set.accept("HF_HUB_CACHE", surroundings.hubCache().text());
      }
      if (process.gpus() == 0) {
        set.accept(
            "NVIDIA_VISIBLE_DEVICES", "void"); // Or a CUDA image would not start without a GPU.
      }
    }
    if (surroundings.isStaged()) {
      set.accept("HF_HUB_OFFLINE", "1");
    }
    if (launch.commit() != null) {
      set.accept("PLUMB_MODEL_REVISION", launch.commit());
    }
    SecretArguments.variablesIn(command).forEach(inherit);
    environment.putAll(process.server().environment());
    ServerKind.of(launch.server()).environment(launch).forEach(set);
    set.accept(KeyPlugin.PORT, Integer.toString(launch.port()));
    // A command may start any of the known servers, so each gets the key under its own name.
    ServerKind.all().forEach(kind -> environment.put(kind.keyVariable(), new Binding.Secret(KEY)));
    return environment;
  }

  private static List<Mount> mounts(
      ResolvedPlan plan, Launch launch, Surroundings surroundings, List<AbsolutePath> writable) {
    Stream<AbsolutePath> pinnedFiles =
        plan.extraInputs().pins().entrySet().stream()
            .filter(pin ->
                pin.getValue() instanceof Pin.Content
                    && launch.server().extraArgs().stream()
                        .anyMatch(argument -> argument.contains(pin.getKey())))
            .map(pin -> new AbsolutePath(pin.getKey()))
            .filter(path -> Mount.inside(plan.containerMounts(), path).isEmpty());
    return Stream.of(
            plan.containerMounts().stream(),
            Stream.concat(pinnedFiles, surroundings.certificates().stream())
                .map(path -> new Mount(path, path, true)),
            writable.stream().map(path -> new Mount(path, path, false)))
        .flatMap(each -> each)
        .toList();
  }
}
