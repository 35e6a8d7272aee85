package dev.plumbline.joins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RetryStatus;
import dev.plumbline.state.Transitions;
import dev.plumbline.testing.MemoryView;
import dev.plumbline.testing.StateFixture;
import dev.plumbline.testing.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Plays the files in {@code state/}. A case is a line, and then the diagnostics that it gives:
 *
 * <pre>
 * VERB RECORD: field=value; other/field=value =&gt; the codes, or "holds"
 * | file#pointer: message
 * </pre>
 *
 * The codes are written by hand. {@code -Dgolden.update} rewrites only the messages.
 */
class StateCasesTest {
  private static final Pattern CASE = Pattern.compile("(\\w+) (\\w+): (.*) => (.*)");

  @ParameterizedTest
  @ValueSource(strings = {"records", "transitions", "joins"})
  void cases(String name) throws IOException {
    Path file = Path.of("src/test/resources/state", name + ".txt");
    StringBuilder played = new StringBuilder();
    List<String> wrong = new ArrayList<>();
    for (String line :
        Files.readAllLines(file).stream().filter(each -> !each.startsWith("|")).toList()) {
      played.append(line).append('\n');
      if (!line.isEmpty() && !line.startsWith("#")) {
        MatchResult parts = CASE.matcher(line).results().findFirst().orElseThrow();
        List<Diagnostic> found =
            play(parts.group(1), parts.group(2), edited(parts.group(2), parts.group(3)));
        String codes =
            found.isEmpty()
                ? "holds"
                : found.stream()
                    .map(each -> each.code().toString())
                    .collect(Collectors.joining(" "));
        if (!codes.equals(parts.group(4))) {
          wrong.add(line + " gives " + codes);
        }
        found.forEach(each ->
            played.append(
                "| "
                    + each.location().file()
                    + "#"
                    + each.location().path()
                    + ": "
                    + each.message()
                    + "\n"));
        assertThat(found).allSatisfy(each -> assertThat(each.help()).isNotBlank());
      }
    }
    if (System.getProperty("golden.update") != null) {
      Files.writeString(file, played);
    }
    assertThat(wrong).isEmpty();
    assertThat(played.toString()).isEqualTo(Files.readString(file));
  }

  private static StateFixture edited(String subject, String edits) {
    StateFixture fixture = StateFixture.HEALTHY;
    for (String edit : edits.split("; ", -1)) {
      String[] sides = edit.split("=", 2);
      String head = sides[0].split("/", -1)[0];
      if (head.equals("next") && fixture.records().get("next") == null) {
        fixture = fixture.with("/next", fixture.records().get(subject));
      }
      // A field of the subject goes before a record of the same name.
      boolean isRecord =
          fixture.records().get(head) != null
              && Trees.values(fixture.records()).get("/" + subject + "/" + head) == null;
      fixture =
          fixture.with(
              (isRecord ? "/" : "/" + subject + "/") + sides[0],
              sides[1].equals("ABSENT") ? null : Trees.yaml(sides[1]));
    }
    return fixture;
  }

  private static List<Diagnostic> play(String verb, String subject, StateFixture fixture) {
    return switch (verb) {
      case "read" -> StateFixture.FORMATS.get(subject).read(fixture.source(subject)).diagnostics();
      case "join" -> fixture.join(subject).diagnostics();
      case "audit" -> MemoryView.audit(fixture).diagnostics();
      case "first" -> Transitions.ofAttempt(null, fixture.attempt());
      case "verdict" -> step(fixture, subject, AttemptManifest.FORMAT, Transitions::ofVerdict);
      default ->
          switch (subject) {
            case "attempt" ->
                step(fixture, subject, AttemptManifest.FORMAT, Transitions::ofAttempt);
            case "readiness" ->
                step(fixture, subject, AttemptReadiness.FORMAT, Transitions::ofReadiness);
            case "retry_status" ->
                step(fixture, subject, RetryStatus.FORMAT, Transitions::ofStatus);
            default -> step(fixture, subject, CollectionStatus.FORMAT, Transitions::ofStatus);
          };
    };
  }

  private static <T> List<Diagnostic> step(
      StateFixture fixture,
      String subject,
      RecordFormat<T> format,
      BiFunction<T, Recorded<T>, List<Diagnostic>> rule) {
    return rule.apply(fixture.read(subject, format).value(), fixture.read("next", format));
  }
}
