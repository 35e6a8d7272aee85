package dev.plumbline.launch;

import dev.plumbline.config.Mount;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.platform.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

  /** A step that starts a container needs these, for Enroot to find its own folders. */
  static final List<String> FOR_ENROOT =
      List.of(
          "HOME",
          "PATH",
          "SLURM_CONF",
          "USER",
          "ENROOT_CONFIG_PATH",
          "XDG_CACHE_HOME",
          "XDG_CONFIG_HOME",
          "XDG_DATA_HOME",
          "XDG_RUNTIME_DIR");

  /** A login shell would read the image's profile scripts, which may change the environment. */
  static final String LOGIN_SHELL = "ENROOT_LOGIN_SHELL";

  /** Runs the server's command, inside the container. */
  private static final String ENTRY = KeyPlugin.ENABLE + "; exec \"$@\"";

  static boolean usesPyxis(ResolvedPlan plan) {
    return plan.selectedProfile().profile().runtime() == Profile.ContainerRuntime.ENROOT
        && Platform.of(plan).startsEnroot();
  }

  List<String> apptainer() {
    List<String> words = new ArrayList<>(List.of("apptainer", "exec", "--cleanenv", "--no-eval"));
    if (hasGpus) {
      words.add("--nv");
    }
    mounts.forEach(mount -> words.addAll(List.of("--bind", mountArgument(mount))));
    words.addAll(List.of(image.text(), "/bin/sh", "-c", ENTRY, "server"));
    return words;
  }

  /** Options of {@code srun}, from Enroot's plugin for Slurm. */
  List<String> pyxis(Optional<SharedRoot> root) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "--container-image=" + image,
                "--container-writable",
                "--no-container-entrypoint",
                "--container-env=" + String.join(",", variables)));
    // Without `no_exec`, a step would join the running container, and get that server's mounts.
    root.ifPresent(shared -> words.add("--container-name=" + shared.name() + ":no_exec"));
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
  List<String> enroot(List<String> cacheVariables) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "/bin/sh",
                "-c",
                "own=$PLUMB_SCRATCH && echo '"
                    + ENTRY
                    + "' >\"$own/rc\" && exec enroot start --rc \"$own/rc\" --mount \"$own:$own:none:x-create=dir,rbind\" \"$@\"",
                "enroot",
                "--rw"));
    Stream.of(
            variables,
            cacheVariables,
            List.of(KeyPlugin.FOLDER),
            hasGpus ? List.of("CUDA_VISIBLE_DEVICES") : List.<String>of())
        .flatMap(List::stream)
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
