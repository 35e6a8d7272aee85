package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.plumbline.document.Node;
import dev.plumbline.runner.system.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** A collection of common mistakes, on a real cluster. */
@Tag("real")
class MistakesTest {
  /** The cases' models have no weights, and the test cluster has no Pyxis. */
  private static final Set<String> TRUE_OF_EVERY_CASE = Set.of("model-weightless", "cluster-pyxis");

  @TempDir Path scratch;

  @TestFactory
  Stream<DynamicTest> eachIsNamedOnItsLine() throws IOException {
    return Files.readAllLines(Golden.RESOURCES.resolve("mistakes.jsonl")).stream()
        .map(MistakesTest::json)
        .map(each -> dynamicTest(each.string("name"), () -> check(each)));
  }

  private void check(Node mistake) throws IOException {
    Path root = scratch.resolve(mistake.string("name"));
    for (Node.Entry file : ((Node.Mapping) mistake.get("files")).entries()) {
      Files.createDirectories(root.resolve(file.name()).getParent());
      Files.writeString(
          root.resolve(file.name()),
          ((Node.Text) file.value()).text().replace("@ROOT@", root.toString()));
    }

    Invocation done =
        Invocation.of(
            root,
            Services.environment(),
            false,
            List.of("check", "run.yaml", "--profile-file", "profile.yaml", "--format", "json"));

    String severity = mistake.string("name").equals("time-two-fields") ? "warning" : "error";
    List<Node> found =
        Json.items(json(done.err()).get("diagnostics")).stream()
            .filter(each ->
                each.string("severity").equals(severity)
                    && !TRUE_OF_EVERY_CASE.contains(each.string("code")))
            .toList();
    List<Node> lines =
        mistake.get("lines") != null
            ? Json.items(mistake.get("lines"))
            : Stream.ofNullable(mistake.get("line")).toList();
    assertThat(found)
        .allSatisfy(each -> assertThat(each.string("help")).isNotBlank())
        .extracting(each -> each.string("file") + ":" + Json.number(each.get("line")))
        .containsExactlyElementsOf(
            lines.stream().map(line -> mistake.string("file") + ":" + Json.number(line)).toList());
    assertThat(done.err()).doesNotContain("CANARY");
    if (lines.isEmpty()) {
      assertThat(Json.items(json(done.out()).get("skipped"))).isEmpty();
    }
  }

  private static Node json(String text) {
    return Json.parse(text.getBytes(UTF_8)).orElseThrow();
  }
}
