package dev.plumbline.runner.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.launch.Supervisor;
import dev.plumbline.text.Scrubber;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A job's logs. A program may print its environment, so secrets are redacted before they are
 * written.
 */
public final class Logs {
  private final Path folder;
  private final AtomicReference<Scrubber> scrubber;
  private final Map<String, String> lastLines = new ConcurrentHashMap<>();

  public Logs(Scrubber scrubber, Path folder) {
    this.folder = folder;
    this.scrubber = new AtomicReference<>(scrubber);
  }

  public String scrub(String text) {
    return requireNonNull(scrubber.get()).scrub(text);
  }

  /** Adds the variables that the user's code has read or set, and returns all that is known now. */
  public Scrubber learn(Map<String, String> variables) {
    variables.forEach((name, value) -> scrubber.updateAndGet(known -> known.knowing(name, value)));
    return requireNonNull(scrubber.get());
  }

  /**
   * Copies the wanted lines of a stream into the log of that name until it ends, and shows each
   * line to {@code listener}.
   */
  public Thread keep(
      String name, InputStream stream, Predicate<String> isWanted, Consumer<String> listener) {
    return Thread.ofPlatform()
        .daemon()
        .start(() ->
            new BufferedReader(new InputStreamReader(stream, UTF_8))
                .lines()
                .filter(isWanted)
                .map(this::scrub)
                .forEach(line -> {
                  listener.accept(line);
                  append(name, line);
                  if (isFromProgram(line)) {
                    lastLines.put(name, line);
                  }
                }));
  }

  private static boolean isFromProgram(String line) {
    return !line.isBlank() && !line.startsWith("srun: ") && !line.startsWith(Supervisor.STARTED);
  }

  /** The last line so far that the program itself has written to that log. */
  public Optional<String> lastLine(String name) {
    return Optional.ofNullable(lastLines.get(name));
  }

  /** A full disk must not stop the reading, or the program would block. */
  private void append(String name, String line) {
    try {
      Files.writeString(
          folder.resolve(name), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException _) {
      // The line is lost.
    }
  }
}
