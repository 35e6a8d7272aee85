package dev.plumbline.runner.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.journal.ProcessId;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The processes of this machine, as {@code /proc} shows them. */
public record Processes(Host host) {
  private static final int START_TIME_FIELD = 19;

  public ProcessId self(@Nullable Long job) {
    return of(ProcessHandle.current().pid(), job);
  }

  public ProcessId of(long pid, @Nullable Long job) {
    return new ProcessId(machine(), pid, startTicks(pid).orElse(0L), job);
  }

  public boolean isHere(ProcessId process) {
    return process.host().equals(machine());
  }

  /** Only of this machine's processes can that be told. */
  public boolean isGone(ProcessId process) {
    return isHere(process) && !startTicks(process.pid()).equals(Optional.of(process.startTicks()));
  }

  /** Words that start a command in a session of its own, out of reach of the terminal's Ctrl-C. */
  public List<String> detached(List<String> command) {
    return Stream.concat(
            Stream.of(host.which("setsid").orElse(Path.of("/usr/bin/setsid")).toString()),
            command.stream())
        .toList();
  }

  /** Tells this machine from others even after its name has changed, as a laptop's does. */
  public static Optional<String> machineId() {
    for (String file : List.of("/etc/machine-id", "/proc/sys/kernel/random/boot_id")) {
      try {
        String id = Files.readString(Path.of(file)).strip();
        if (!id.isEmpty()) {
          // The id itself is meant to stay on the machine.
          return Optional.of(Sha256.of(("plumbline " + id).getBytes(UTF_8)).hex());
        }
      } catch (IOException _) {
        // A container may lack the first.
      }
    }
    return Optional.empty();
  }

  public String machine() {
    return host.names().stream().findFirst().orElse("");
  }

  /** Empty for a process that has ended, even if nobody has collected it yet. */
  private static Optional<Long> startTicks(long pid) {
    try {
      String stat =
          Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      return fields[0].equals("Z")
          ? Optional.empty()
          : Optional.of(Long.valueOf(fields[START_TIME_FIELD]));
    } catch (IOException _) {
      return Optional.empty();
    }
  }
}
