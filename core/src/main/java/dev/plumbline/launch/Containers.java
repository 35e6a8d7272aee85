package dev.plumbline.launch;

import dev.plumbline.config.Mount;
import dev.plumbline.contracts.AbsolutePath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The command-line arguments that run a server in a container.
 *
 * @param variables the names of the environment variables passed into the container. Their values
 *     never appear on a command line
 */
public record Containers(
    AbsolutePath image, List<Mount> mounts, List<String> variables, boolean hasGpus) {
  /** Apptainer passes a variable with this prefix into the container, and removes the prefix. */
  public static final String APPTAINER_PREFIX = "APPTAINERENV_";

  List<String> apptainer() {
    List<String> words = new ArrayList<>(List.of("apptainer", "exec", "--cleanenv", "--no-eval"));
    if (hasGpus) {
      words.add("--nv");
    }
    mounts.forEach(mount -> words.addAll(List.of("--bind", mountArgument(mount))));
    words.add(image.text());
    return words;
  }

  /** Options of {@code srun}, from Enroot's plugin for Slurm. */
  List<String> pyxis() {
    List<String> words =
        new ArrayList<>(
            List.of(
                "--container-image=" + image, "--container-env=" + String.join(",", variables)));
    if (!mounts.isEmpty()) {
      words.add(
          "--container-mounts="
              + mounts.stream().map(Containers::mountArgument).collect(Collectors.joining(",")));
    }
    return words;
  }

  /**
   * Replaces the image's entry point, which would otherwise treat the server's command as its own
   * arguments.
   */
  List<String> enroot() {
    List<String> words =
        new ArrayList<>(
            List.of(
                "/bin/sh",
                "-c",
                "echo 'exec \"$@\"' >\"$VLLM_CACHE_ROOT/rc\" && exec enroot start --rc \"$VLLM_CACHE_ROOT/rc\" \"$@\"",
                "enroot",
                "--rw"));
    Stream.concat(
            variables.stream(),
            Stream.of("VLLM_CACHE_ROOT", "CUDA_VISIBLE_DEVICES").limit(hasGpus ? 2 : 1))
        .forEach(name -> words.addAll(List.of("--env", name)));
    mounts.forEach(mount ->
        words.addAll(
            List.of(
                "--mount",
                mount.source()
                    + ":"
                    + mount.target()
                    + ":none:x-create=auto,rbind"
                    + (mount.readOnly() ? ",ro" : ""))));
    words.add(image.text());
    return words;
  }

  private static String mountArgument(Mount mount) {
    return mount.source() + ":" + mount.target() + (mount.readOnly() ? ":ro" : "");
  }
}
