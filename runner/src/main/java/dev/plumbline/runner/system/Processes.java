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
import java.util.regex.Pattern;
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

  /** Whether the process is known to have ended. Always false for a process on another machine. */
  public boolean isGone(ProcessId process) {
    return isHere(process) && !startTicks(process.pid()).equals(Optional.of(process.startTicks()));
  }

  /**
   * Wraps a command so that it starts in its own session, where the terminal's Ctrl-C does not
   * reach it.
   */
  public List<String> detached(List<String> command) {
    return Stream.concat(
            Stream.of(host.which("setsid").orElse(Path.of("/usr/bin/setsid")).toString()),
            command.stream())
        .toList();
  }

  /** An id for this machine that stays the same when its host name changes, as a laptop's does. */
  public static Optional<String> machineId() {
    for (String file : List.of("/etc/machine-id", "/proc/sys/kernel/random/boot_id")) {
      try {
        String id = Files.readString(Path.of(file)).strip();
        if (!id.isEmpty()) {
          // Hashed, because the raw id should not leave the machine.
          return Optional.of(Sha256.of(("plumbline " + id).getBytes(UTF_8)).hex());
        }
      } catch (IOException _) {
        // A container may have no /etc/machine-id.
      }
    }
    return Optional.empty();
  }

  /**
   * One of this process's limits, such as {@code Max open files}. Empty if there is none, or it
   * cannot be read.
   */
  public static Optional<Long> limit(String name) {
    try {
      return Pattern.compile(name + " +([0-9]{1,18})")
          .matcher(Files.readString(Path.of("/proc/self/limits")))
          .results()
          .findFirst()
          .map(limit -> Long.valueOf(limit.group(1)));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  public String machine() {
    return host.names().stream().findFirst().orElse("");
  }

  /** Empty for a process that has ended, including a zombie. */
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
