package dev.plumbline.launch;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.servers.ServerKind;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The shell that runs a server on its own GPUs, with its own compile cache, until stdin closes.
 * Closing stdin reaches every node without the Slurm controller, and happens automatically if the
 * job is killed. A signal to {@code srun} would kill the server without a clean shutdown. A line on
 * stdin says that the server is ready, so that its cache is worth saving.
 *
 * <p>The script is the runner's resource {@code supervisor.sh}. The core reads no file, so the
 * runner passes its text in.
 *
 * @param archives the path of the saved compile caches, without their number
 * @param cacheVariables the variables that are set to folders in the cache
 */
public record Supervisor(
    ServerProcess process, AbsolutePath archives, List<String> cacheVariables) {
  /** The first line of a server's log, unless its step never started. */
  public static final String STARTED = "plumb: starting";

  /**
   * A container's home folder is lost with it, or is the user's own on a shared disk. Neither suits
   * these caches.
   */
  private static final List<String> IN_CONTAINER =
      List.of(
          "CUDA_CACHE_PATH",
          "FLASHINFER_WORKSPACE_BASE",
          "TORCHINDUCTOR_CACHE_DIR",
          "TRITON_CACHE_DIR");

  /** Runs share an archive if their deployments, servers and GPUs are the same. */
  static Supervisor of(ResolvedPlan plan, ServerProcess process) {
    ResolvedDeployment deployment = process.deployment();
    Node pins = Pin.BY_INPUT.write(plan.extraInputs().pins());
    Node key =
        Node.Mapping.EMPTY
            .with("deployment", Deployment.SHAPE.write(deployment.authored()))
            .with(
                "image",
                deployment.image() == null ? "" : deployment.image().locked().sha256().hex())
            .with("pins", pins)
            .with(
                "model",
                String.valueOf(requireNonNullElse(plan.pins(), Map.of()).get(deployment.pinKey())))
            .with("profile", plan.selectedProfile().profileSha256().hex())
            .with("gpus", Node.of(process.gpus()))
            .with("rank", Node.of(process.rank()));
    return new Supervisor(
        process,
        plan.workspace()
            .serverCaches()
            .resolve(Sha256.of(Canonical.COMPACT, key).hex().substring(0, 16)),
        Stream.concat(
                ServerKind.all().flatMap(kind -> kind.cacheVariables().stream()),
                deployment.image() == null ? Stream.empty() : IN_CONTAINER.stream())
            .filter(name -> !process.server().environment().containsKey(name))
            .toList());
  }

  /** The folder of the archives, which must exist before a container can mount it. */
  public AbsolutePath folder() {
    return archives.parent().orElseThrow();
  }

  /** The server's command follows these words. The script's comments are left out of them. */
  List<String> words(String script) {
    return List.of(
        "/bin/sh",
        "-c",
        script.replaceAll("(?m)^ *#.*\\n", ""),
        process.name(),
        Integer.toString(process.firstGpu()),
        Integer.toString(process.gpus()),
        archives.text(),
        String.join(" ", cacheVariables),
        KeyPlugin.ENABLE);
  }
}
