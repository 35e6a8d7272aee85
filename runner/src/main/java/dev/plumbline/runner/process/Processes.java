package dev.plumbline.runner.process;

import dev.plumbline.journal.Author;
import dev.plumbline.runner.files.Host;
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

  public Author self(@Nullable Long job) {
    return of(ProcessHandle.current().pid(), job);
  }

  public Author of(long pid, @Nullable Long job) {
    return new Author(machine(), pid, startTicks(pid).orElse(0L), job);
  }

  public boolean isHere(Author process) {
    return process.host().equals(machine());
  }

  /** Only of this machine's processes can that be told. */
  public boolean isGone(Author process) {
    return isHere(process) && !startTicks(process.pid()).equals(Optional.of(process.startTicks()));
  }

  /** Words that start a command in a session of its own, out of reach of the terminal's Ctrl-C. */
  public List<String> detached(List<String> command) {
    return Stream.concat(
            Stream.of(host.which("setsid").orElse(Path.of("/usr/bin/setsid")).toString()),
            command.stream())
        .toList();
  }

  private String machine() {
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
