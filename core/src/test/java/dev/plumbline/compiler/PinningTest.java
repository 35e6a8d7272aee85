package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.testing.Scenario;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the pins of a lock change the arguments that a job uses. */
class PinningTest {
  private static final String COMMIT = "c".repeat(40);
  private static final String CONTENT = "{sha256: '" + "d".repeat(64) + "'}";
  private static final Scenario PINNED =
      Scenario.EVERYTHING
          .cluster(
              "/container_mounts",
              "[{source: /home/me/project, target: /project}, {source: /store/models, target: /models}]")
          .lock("/source_root", "/home/me/project")
          .lock("/pins/~1home~1me~1project~1models~1writer", CONTENT)
          .lock("/pins/~1home~1me~1project~1seeds~1topics.csv", CONTENT)
          .lock("/executables", "{serve: /opt/bin/serve}")
          .lock(
              "/extra_pins",
              """
              {/store/models/t.jinja: CONTENT, /home/me/project/t.jinja: CONTENT, /home/me/project/tool.py: CONTENT, /opt/bin/serve: CONTENT,
               org/name: COMMIT, org/name@v1: COMMIT, org/judge@main: COMMIT}\
              """
                  .replace("CONTENT", CONTENT)
                  .replace("COMMIT", "{commit: " + COMMIT + "}"));

  private static List<String> used(Scenario scenario, String pointer, String authored) {
    ResolvedPlan plan = scenario.run(pointer, authored).plan();
    assertThat(PlanReader.read(new Source("plan.json", Scenario.bytes(plan))).diagnostics())
        .isEmpty();
    return plan.extraInputs().arguments().getOrDefault(pointer, List.of("unchanged"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              [--chat-template, /store/models/t.jinja]           | --chat-template /models/t.jinja
              [--chat_template=./t.jinja]                        | --chat_template=/project/t.jinja
              [--chat-template, t.jinja]                         | --chat-template /project/t.jinja
              [--chat-template, /models/t.jinja]                 | unchanged
              [--chat-template, /in/the/image.jinja]             | unchanged
              [--chat-template, "{{ messages }}/a.jinja"]        | unchanged
              [--download-dir, /store/models/cache/]             | --download-dir /models/cache/
          [--script, tool.py, --stop, .]                     | unchanged
              [--tokenizer, org/name]                            | --tokenizer org/name --tokenizer-revision COMMIT
              [--tokenizer-revision=v1, --tokenizer, org/name]   | --tokenizer-revision=COMMIT --tokenizer org/name
              [--code-revision, main]                            | --code-revision COMMIT
              [--tokenizer, org/judge]                           | unchanged
          """)
  void serversArguments(String authored, String expected) {
    assertThat(String.join(" ", used(PINNED, "/deployments/1/server/extra_args", authored)))
        .isEqualTo(expected.replace("COMMIT", COMMIT));
  }

  @Test
  void toolRunsOnTheNodeItself() {
    assertThat(
            used(
                PINNED,
                "/invocation/mcp_providers/1/args",
                "[./tool.py, --root=./, tool.py, other.py, '@scope/name', /data/]"))
        .containsExactly(
            "/home/me/project/tool.py",
            "--root=/home/me/project/",
            "/home/me/project/tool.py",
            "other.py",
            "@scope/name",
            "/data/");
    assertThat(used(PINNED, "/invocation/mcp_providers/1/command", "serve"))
        .containsExactly("/opt/bin/serve");
  }

  @Test
  void pathsAfterAChangeOfFolderStartFromThere() {
    assertThat(
            used(PINNED, "/invocation/mcp_providers/1/args", "[--directory, /other, run, tool.py]"))
        .containsExactly("unchanged");
    assertThat(used(PINNED, "/invocation/mcp_providers/1/args", "[-C, /store/models, t.jinja]"))
        .containsExactly("-C", "/store/models", "/store/models/t.jinja");
  }

  @Test
  void pinThatIsNotInUseChangesNothing() {
    assertThat(PINNED.lock("/extra_pins/org~1name", null).plan().digest())
        .isEqualTo(PINNED.plan().digest());
    assertThat(PINNED.plan().extraInputs().pins()).containsOnlyKeys("/opt/bin/serve");
  }
}
