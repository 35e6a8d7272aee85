package dev.plumbline.runner.system;

import dev.plumbline.compiler.Options;
import dev.plumbline.diagnostics.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The process's working directory and environment, as a value, so that no other code reads them
 * directly.
 */
public record Host(Path workingDirectory, Map<String, String> environment) {
  public static Host current() {
    // The launcher changes some variables for the JVM. Child processes get the user's own values.
    Map<String, String> environment = new HashMap<>(System.getenv());
    for (String name :
        List.of("LC_ALL", "MALLOC_ARENA_MAX", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")) {
      String callers = environment.remove("PLUMB_CALLERS_" + name);
      if (callers != null) {
        environment.compute(name, (_, _) -> callers.isEmpty() ? null : callers);
      }
    }
    return new Host(Path.of("").toAbsolutePath(), Map.copyOf(environment));
  }

  /** Resolves a path that the user typed against the working directory. */
  public Path resolve(Path named) {
    return workingDirectory.resolve(named);
  }

  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name));
  }

  public Host with(String variable, String value) {
    Map<String, String> changed = new HashMap<>(environment);
    changed.put(variable, value);
    return new Host(workingDirectory, changed);
  }

  /** The value of a variable, where a blank value counts as unset. */
  public Optional<String> setting(String name) {
    return variable(name).filter(value -> !value.isBlank());
  }

  /** The folder that a variable names, or else its usual place in the home folder. */
  public Optional<Path> folder(String variable, String belowHome) {
    return setting(variable)
        .map(Path::of)
        .or(() -> setting("HOME").map(home -> Path.of(home, belowHome)))
        .map(this::resolve);
  }

  /** Finds a program on PATH. */
  public Optional<Path> which(String program) {
    return setting("PATH").stream()
        .flatMap(path -> Stream.of(path.split(":", -1)))
        .map(folder -> resolve(Path.of(folder, program)).normalize())
        .filter(file -> Reads.isRegularFile(file) && Reads.isExecutable(file))
        .findFirst();
  }

  /** The folder of Plumbline's own runtime, jars and worker. */
  public Path installation() throws RunnerException {
    return Path.of(
        setting("PLUMB_HOME")
            .orElseThrow(() ->
                RunnerException.of(Code.UNAVAILABLE, "Plumbline cannot find its own files")
                    .help("start it with its `plumb` script")));
  }

  /** The CPU architecture, as {@code uname -m} and Slurm name it. */
  public static String architecture() {
    String name = System.getProperty("os.arch");
    return name.equals("amd64") ? "x86_64" : name;
  }

  /** The same options, with this machine's names unless others are given. */
  public Options completing(Options options) {
    return options.hostnames().isEmpty() ? options.withHostnames(names()) : options;
  }

  /** The kernel's name for this machine, in full and short. DNS is not asked: it can hang. */
  public List<String> names() {
    String name;
    try {
      name = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException _) {
      name = variable("HOSTNAME").orElse("");
    }
    return Stream.of(name, name.split("\\.", -1)[0])
        .filter(each -> !each.isEmpty())
        .distinct()
        .toList();
  }
}
