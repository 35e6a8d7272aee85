package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.plumbline.diagnostics.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Plays the files in {@code transcripts/}. Each case starts from the files in {@code base/}:
 *
 * <pre>
 * # a title, which starts a case
 * &#64; FILE      edits follow: the "-" lines become the "+" lines, or else those are appended
 * $ plumb ... a command; variables may be set before it, and "-NAME" unsets one
 * ! ...       a shell command; "! run" copies the finished example to run/, and "! site" the files in site/
 * % reseal    repairs the digests of what has changed in run/
 * ? CODE FILE the last command must have named this, whatever the output below is updated to
 * | ...       its output, stderr first, and its exit code unless that is 0
 * </pre>
 *
 * $DIR is the case's folder. The files in {@code real/} need the services of {@code .ci/services}.
 */
class TranscriptTest {
  private static final Path TRANSCRIPTS = Golden.RESOURCES.resolve("transcripts");

  private static final Path REAL = Golden.RESOURCES.resolve("real");

  @TempDir Path scratch;

  @TestFactory
  Stream<DynamicTest> transcripts() throws IOException {
    // A benchmark's id follows from its folder, which is a new one each time.
    return playing(
        TRANSCRIPTS,
        Map.of("PLUMB_HOME", Golden.REPOSITORY.toString()),
        output -> output.replaceAll("(?m)^(Benchmark \\S+)-[0-9a-f]{12},", "$1-ID,"));
  }

  @Tag("real")
  @TestFactory
  Stream<DynamicTest> withRealServices() throws IOException {
    return playing(REAL, Services.environment(), Services::withoutParticulars);
  }

  private Stream<DynamicTest> playing(
      Path folder, Map<String, String> environment, UnaryOperator<String> mask) throws IOException {
    return Golden.list(folder).stream()
        .filter(file ->
            file.getFileName()
                .toString()
                .matches(System.getProperty("transcript", ".*") + "\\.txt"))
        .map(file ->
            dynamicTest(
                file.getFileName().toString(),
                () -> Golden.assertMatches(file, play(file, environment, mask))));
  }

  @Test
  void everyCodeIsShownInATranscript() throws IOException {
    StringBuilder all = new StringBuilder();
    for (Path file :
        Stream.concat(Golden.list(TRANSCRIPTS).stream(), Golden.list(REAL).stream()).toList()) {
      all.append(Files.readString(file));
    }
    assertThat(
            Stream.of(Code.values())
                .filter(code -> all.indexOf("| " + code.severity() + "[" + code + "]: ") < 0))
        .isEmpty();
  }

  private String play(Path transcript, Map<String, String> environment, UnaryOperator<String> mask)
      throws Exception {
    StringBuilder played = new StringBuilder();
    Deque<String> lines = new ArrayDeque<>(Files.readAllLines(transcript));
    Path folder = scratch;
    Resealer resealer = null;
    String output = "";
    while (!lines.isEmpty()) {
      String line = lines.remove();
      if (!line.startsWith("|")) {
        played.append(line).append('\n');
      }
      if (line.startsWith("# ")) {
        folder = Golden.copyBase(Files.createTempDirectory(scratch, "case"));
      } else if (line.startsWith("@ ")) {
        edit(
            folder.resolve(line.substring(2)),
            take(lines, "-", played).replace("$DIR", folder.toString()),
            take(lines, "+", played).replace("$DIR", folder.toString()));
      } else if (line.equals("! site")) {
        shell(
            folder,
            "cp -r \"$RESOURCES/site/.\" . && find . -type f -exec sed -i \"s#[$]DIR#$PWD#g\" {} +");
      } else if (line.equals("! run")) {
        shell(folder, "cp -r \"$EXAMPLES/finished-run\" run && chmod -R go= run");
        resealer = new Resealer(folder.resolve("run"));
      } else if (line.startsWith("! ")) {
        shell(folder, line.substring(2), environment);
      } else if (line.equals("% reseal")) {
        resealer.reseal();
      } else if (line.startsWith("? ")) {
        String[] named = line.split(" ", -1);
        assertThat(output)
            .as(line)
            .containsPattern("\\[" + named[1] + "\\]: (.*\n *--> )?.*" + Pattern.quote(named[2]));
      } else if (line.startsWith("$ ")) {
        output =
            mask.apply(
                withoutFolder(
                    run(folder, line.substring(2).replace("$DIR", folder.toString()), environment),
                    folder));
        assertThat(output).as("the canary secret").doesNotContainIgnoringCase("hunter2");
        output.lines().forEach(each -> played.append(("| " + each).stripTrailing()).append('\n'));
      }
    }
    return played.toString();
  }

  /**
   * The marks below a line that has the folder's name are as long as that name, so they are cut.
   */
  private static String withoutFolder(String output, Path folder) {
    String extra = "{" + (folder.toString().length() - "$DIR".length()) + "}";
    return output
        .replace(folder.toString(), "$DIR")
        .replaceAll(
            "(?m)^( *\\d+ \\| .*\\$DIR.*\\n *\\| +)(?:\\^" + extra + "|-" + extra + ")", "$1")
        .replaceAll("(?m)^plumb: .*\\n", "");
  }

  static void shell(Path folder, String command) throws IOException, InterruptedException {
    shell(folder, command, Map.of());
  }

  private static void shell(Path folder, String command, Map<String, String> environment)
      throws IOException, InterruptedException {
    var shell =
        new ProcessBuilder("sh", "-c", command)
            .directory(folder.toFile())
            .redirectErrorStream(true);
    shell
        .environment()
        .putAll(
            Map.of(
                "EXAMPLES",
                Golden.REPOSITORY.resolve("examples").toString(),
                "RESOURCES",
                Golden.RESOURCES.toString()));
    shell.environment().putAll(environment);
    Process process = shell.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s: %s", command, output).isZero();
  }

  private static String take(Deque<String> lines, String prefix, StringBuilder played) {
    List<String> taken = new ArrayList<>();
    while (!lines.isEmpty() && lines.peek().startsWith(prefix)) {
      played.append(lines.peek()).append('\n');
      taken.add(lines.remove().substring(1));
    }
    return String.join("\n", taken);
  }

  private static void edit(Path file, String before, String after) throws IOException {
    String text = Files.exists(file) ? Files.readString(file) : "";
    int at = text.indexOf(before);
    assertThat(at).as("position of %s in %s", before, file).isNotNegative();
    Files.writeString(
        file,
        before.isEmpty()
            ? text + after + "\n"
            : text.substring(0, at) + after + text.substring(at + before.length()));
  }

  private static String run(Path folder, String command, Map<String, String> base) {
    List<String> words =
        Stream.of(command.split(" ", -1))
            .map(word ->
                Pattern.compile("\\$([A-Z_]+)")
                    .matcher(word)
                    .replaceAll(name -> base.get(name.group(1))))
            .toList();
    Map<String, String> environment = new HashMap<>(base);
    environment.put("DATA_DESIGNER_SLURM_PROFILE_FILE", "profile.yaml");
    for (String setting : words.subList(0, words.indexOf("plumb"))) {
      if (setting.startsWith("-")) {
        environment.remove(setting.substring(1));
      } else {
        environment.put(setting.split("=", -1)[0], setting.split("=", -1)[1]);
      }
    }
    Invocation done =
        Invocation.of(
            folder, environment, false, words.subList(words.indexOf("plumb") + 1, words.size()));
    return done.err()
        + done.out()
        + (done.exit() == Exit.HOLDS ? "" : "[exit " + done.exit().code() + "]\n");
  }
}
