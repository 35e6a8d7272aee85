package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.plumbline.document.Node;
import dev.plumbline.launch.Shell;
import dev.plumbline.runner.system.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's commands as they are written, on the test cluster. */
@Tag("real")
class TutorialTest {
  @TempDir Path folder;
  private Project project;

  @BeforeEach
  void create() throws IOException {
    project = new Project(folder);
    project.environment.put("HOME", folder.toString());
    project.environment.put(
        "PATH", project.environment.get("PLUMB_HOME") + ":" + project.environment.get("PATH"));
  }

  @AfterEach
  void leavesNothingBehind() {
    project.assertNothingIsLeft();
  }

  @Test
  @Tag("slow")
  void walkFromDocumentsToADatasetOnARealModel() throws IOException {
    project.shell(
        "rm -r *; cp -r %s/* .; ln -sf %s/llama/model.gguf ."
            .formatted(
                Shell.word(Golden.REPOSITORY.resolve("examples/handbook")), Project.SERVICES));
    assertThat(follow("tutorial.md"))
        .containsSubsequence(
            "Record 1",
            "questions  succeeded",
            "answers    succeeded",
            "Splits",
            ".html",
            "answers    succeeded",
            "8 of 9 records from",
            "answers    succeeded",
            "Slurm, partition",
            "answers    succeeded",
            "merged");
  }

  @Test
  void theFilesOfInitRunOnTheCluster() throws IOException {
    Files.delete(folder.resolve("builder.yaml"));
    assertThat(
            project.shell(
                "exec 2>&1; plumb init && plumb profile init && plumb check run.yaml && echo checked"))
        .endsWith("checked");
    assertThat(follow("dev/plan.md")).contains("Digest");
    assertThat(follow("running.md")).contains("succeeded");
    assertThat(follow("dev/state.md", Golden.REPOSITORY)).contains("3 of 3 shards won");
  }

  @Test
  @Tag("slow")
  void fourCasesGiveAReportAndARunFileThatRuns() throws Exception {
    project
        .onSlurm("slurm", "gpus_per_node: 8, container_runtime: none")
        .run(1, "", Project.scripted("writer", "--delay=0.2", ""), "");
    project.write(
        "benchmark.yaml",
        """
        schema_version: 1
        name: sizing
        base_run: run.yaml
        model_aliases: all
        concurrency_values: [1, 8]
        deployment_cases:
          - {name: one, deployments: {writer: {nodes: 1, nodes_per_replica: 1, tensor_parallel: 8}}}
          - {name: half, deployments: {writer: {tensor_parallel: 4}}}
        record_policy: {type: fixed, records: 16}
        analysis: {target_total_records: 50, target_runtime: 20m}
        """);

    assertThat(follow("sizing.md")).contains("fewest hours and jobs");

    project.assertExact(50);
    assertThat(folder.resolve("sizing.html"))
        .content()
        .contains("of 4 cases can be chosen", "one-c1: 1 job", "half-c8: 1 job");
    Node analysis =
        Json.parse(
                project
                    .plumb(
                        0,
                        "benchmark analyze sizing --fail-if-incomplete -o full.yaml --format json")
                    .getBytes(UTF_8))
            .orElseThrow();
    // The server takes 0.2 s for an answer of 5 tokens.
    Node first = Json.items(analysis.get("cases")).getFirst();
    double rate = ((Node.Real) first.get("rows_per_second")).value();
    assertThat(rate).isStrictlyBetween(0.0, 5.0);
    assertThat(((Node.Real) first.get("tokens_per_second")).value())
        .isCloseTo(5 * rate, within(1e-6));
    assertThat(project.shell("ls work/runs | wc -l")).isEqualTo("5");
  }

  private String follow(String page) throws IOException {
    return follow(page, folder);
  }

  private String follow(String page, Path from) throws IOException {
    StringBuilder all = new StringBuilder();
    Matcher block =
        Pattern.compile("(?s)```sh\n(.*?)```")
            .matcher(Files.readString(Golden.REPOSITORY.resolve("docs/" + page)));
    while (block.find()) {
      String output =
          project.shell(
              "set -e; exec 2>&1; cd "
                  + Shell.word(from)
                  + "\n"
                  + block.group(1)
                  + "echo followed");
      assertThat(output).endsWith("followed");
      all.append(output).append('\n');
    }
    return all.toString();
  }
}
