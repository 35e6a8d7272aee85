package dev.plumbline.runner.node.serving;

import dev.plumbline.config.Binding;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerCommand;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.launch.SharedRoot;
import dev.plumbline.launch.Surroundings;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.runner.locking.hub.Hub;
import dev.plumbline.runner.locking.hub.Staging;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.ChildProcess;
import dev.plumbline.runner.node.Nodes;
import dev.plumbline.runner.project.inputs.ExtraFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Starts a job's server processes on its nodes. Closing it deletes the images that were unpacked
 * for several of them.
 */
public final class ServerLauncher implements AutoCloseable {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{?(\\w+)");

  private final Nodes nodes;
  private final Placement placement;
  private final RandomSeeds seeds;
  private final Map<SharedRoot, ChildProcess> cleaners = new HashMap<>();

  public ServerLauncher(Nodes nodes, Placement placement, RandomSeeds seeds) {
    this.nodes = nodes;
    this.placement = placement;
    this.seeds = seeds;
  }

  Placement placement() {
    return placement;
  }

  Optional<String> lackInHubCache(ServerProcess process) {
    return new Staging(nodes.host(), nodes.plan()).lack(process.deployment());
  }

  /** The process writes its errors to its standard output. */
  public ChildProcess start(ServerProcess process, int restarts)
      throws AttemptStoppedException, RunnerException {
    Surroundings surroundings = surroundings(process.deployment());
    ServerCommand command =
        ServerCommand.of(
            nodes.plan(), process, placement, surroundings, seeds.afterRestarts(restarts));
    // A container can only be given a folder that exists.
    create(command.supervisor().folder());
    if (ServerCommand.needsHubCache(nodes.plan(), process.deployment())) {
      create(surroundings.hubCache());
    }
    SharedRoot root = SharedRoot.of(nodes.plan(), process, placement).orElse(null);
    if (root != null && !cleaners.containsKey(root)) {
      cleaners.put(
          root,
          ChildProcess.start(
              nodes
                  .command(root.cleaner(nodes.plan(), placement, surroundings), nodes.host())
                  .redirectOutput(ProcessBuilder.Redirect.INHERIT)
                  .redirectErrorStream(true)));
    }
    return ChildProcess.start(
        nodes
            .command(command.words(Packaged.text("supervisor.sh")), environment(command))
            .redirectErrorStream(true));
  }

  private Surroundings surroundings(ResolvedDeployment deployment) {
    Host host = nodes.host();

    List<AbsolutePath> certificates =
        Surroundings.CERTIFICATE_VARIABLES.stream()
            .flatMap(name -> host.setting(name).stream())
            .distinct()
            .filter(path ->
                path.matches("[\\w./+-]+")
                    && AbsolutePath.FORMAT.accepts(path)
                    && Reads.isRegularFile(Path.of(path)))
            .map(AbsolutePath::new)
            .toList();
    return new Surroundings(
        new AbsolutePath(Hub.cache(host).toString()),
        new Staging(host, nodes.plan()).allowsOffline(deployment),
        host.environment().keySet(),
        certificates,
        enrootsVariables(),
        deployment.executable() == null
            ? null
            : ExtraFile.release(Path.of(deployment.executable().text())).orElse(null));
  }

  /**
   * A site may write {@code ENROOT_DATA_PATH $SCRATCH/enroot}, which Enroot expands in the step's
   * environment.
   */
  private static List<String> enrootsVariables() {
    List<String> names = new ArrayList<>();
    for (Path folder : List.of(Path.of("/etc/enroot"), Path.of("/usr/local/etc/enroot"))) {
      try {
        for (Path file :
            Folders.walk(folder).stream()
                .filter(each -> each.toString().endsWith(".conf"))
                .toList()) {
          Files.readAllLines(file).stream()
              .filter(line -> !line.startsWith("#"))
              .flatMap(line -> VARIABLE.matcher(line).results())
              .forEach(name -> names.add(name.group(1)));
        }
      } catch (IOException _) {
        // Enroot is not installed there.
      }
    }
    return names;
  }

  private Host environment(ServerCommand command) {
    Host host = nodes.host();
    for (Map.Entry<String, Binding> variable : command.environment().entrySet()) {
      host =
          host.with(
              variable.getKey(),
              switch (variable.getValue()) {
                case Binding.Literal(String value) -> value;
                case Binding.Secret(VariableName name) ->
                    nodes.host().variable(name.text()).orElseThrow();
              });
    }
    return host;
  }

  private static void create(AbsolutePath folder) throws RunnerException {
    try {
      Folders.make(Path.of(folder.text()));
    } catch (IOException failure) {
      throw RunnerException.unwritable(Path.of(folder.text()), failure);
    }
  }

  @Override
  public void close() {
    cleaners.values().forEach(ChildProcess::requestStop);
    cleaners.values().forEach(ChildProcess::closeAfterCleanUp);
  }
}
