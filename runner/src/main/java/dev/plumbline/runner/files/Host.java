package dev.plumbline.runner.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The process's surroundings, as a value, so that nothing else has to ask for them. */
public record Host(Path workingDirectory, Map<String, String> environment) {
  public static Host current() {
    return new Host(Path.of("").toAbsolutePath(), System.getenv());
  }

  /** Where a name that a person typed points to. */
  public Path resolve(Path named) {
    return workingDirectory.resolve(named);
  }

  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name));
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
