package dev.plumbline.runner.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.VariableName;
import dev.plumbline.launch.ServerCommand;
import dev.plumbline.launch.Supervisor;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.system.Host;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A job's logs. A program may print its environment, so secrets are redacted before they are
 * written.
 */
final class Logs {
  private static final int SHORTEST_SECRET = 4;

  private final Path folder;
  private final List<String> secrets;
  private final Map<String, String> lastLines = new ConcurrentHashMap<>();

  Logs(Host host, ResolvedPlan plan, Path folder) {
    this.folder = folder;
    this.secrets =
        Stream.concat(
                WorkerRequest.secrets(plan).stream().map(VariableName::text),
                Stream.of(ServerCommand.KEY.text(), "HF_TOKEN"))
            .flatMap(name -> host.setting(name).stream())
            .flatMap(String::lines)
            .flatMap(Logs::spellings)
            .distinct()
            .filter(secret -> secret.length() >= SHORTEST_SECRET)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  /** The forms in which a secret may be printed: as it is, in a URL, in JSON and by Python. */
  private static Stream<String> spellings(String secret) {
    String escaped = secret.replace("\\", "\\\\");
    return Stream.of(
        secret,
        URLEncoder.encode(secret, UTF_8).replace("+", "%20"),
        escaped,
        escaped.replace("\"", "\\\""),
        escaped.replace("'", "\\'"));
  }

  String scrub(String text) {
    return secrets.stream().reduce(text, (rest, secret) -> rest.replace(secret, "[secret]"));
  }

  /**
   * Copies the wanted lines of a stream into the log of that name until it ends, and shows each
   * line to {@code listener}.
   */
  Thread keep(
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
  Optional<String> lastLine(String name) {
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
