package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Json;
import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole runs, with a real Slurm, Data Designer, llama.cpp and Apptainer. */
@Tag("real")
class RunTest {
  private static final String WRITER = Project.scripted("writer", "", "");

  @TempDir Path folder;
  private Project project;

  @BeforeEach
  void create() throws IOException {
    project = new Project(folder);
  }

  @AfterEach
  void leavesNothingBehind() {
    project.assertNothingIsLeft();
  }

  @Test
  void submittedPlanWithARealModelFinishesWithNothingOnTheLoginHost() throws Exception {
    project
        .onSlurm("slurm", "")
        .run(
            6,
            "count: 2",
            Project.LLAMA.formatted(Project.SERVICES, ""),
            "  cut_answers: keep\noutput: {partitions: 2}");
    project.plumb(0, "plan run.yaml -o plan.json");
    Files.delete(folder.resolve("builder.yaml"));

    project.plumb(0, "submit plan.json");
    project.awaitEnd();

    project.assertExact(6);
    assertThat(project.column("answer")).hasSize(6).allMatch(answer -> !answer.isBlank());
    assertThat(project.runFolder().resolve("resolved-plan.json"))
        .hasSameBinaryContentAs(folder.resolve("plan.json"));
    assertThat(project.plumb(0, "runs")).contains("succeeded", "6 of 6 rows");
    assertThat(project.plumb(0, "status test")).contains("2 won");
  }

  @Test
  void twoDeploymentsOnTwoNodesGetTheirGpusAndASecretLeavesNoTrace() throws Exception {
    String secret =
        ", environment: {TOKEN: {type: secret, environment: CANARY}}}, topology: {tensor_parallel: 4}";
    String comment = "it's \"$(touch x)\" #1 \\ 100%";
    project
        .onSlurm("slurm", "gpus_per_node: 8, container_runtime: none")
        .run(
            40,
            "",
            Project.scripted("writer", "", "}, topology: {tensor_parallel: 8}")
                + ", "
                + Project.scripted("critic", "--delay=0.1", secret),
            "submission: {comment: " + Canonical.COMPACT.text(Node.of(comment)) + "}");
    project.edit(
        "builder.yaml",
        "columns:",
        "  - {alias: critic, model: critic, provider: none}\ncolumns:\n  - {name: verdict, column_type: llm-text, model_alias: critic, prompt: '{{ topic }}'}");
    project.environment.put("CANARY", "hunter2");

    Process run = project.start("run run.yaml");
    assertThat(project.await("squeue -h -o %k | head -n 1")).isEqualTo(comment);
    project.finish(0, run);

    assertThat(project.column("answer"))
        .allMatch(answer -> answer.matches("About t\\d+\\|n1\\|0,1,2,3,4,5,6,7\\|"));
    assertThat(
            project.column("verdict").stream()
                .map(answer -> answer.replaceFirst("t\\d+", ""))
                .distinct())
        .containsExactlyInAnyOrder("|n2|0,1,2,3|2retnuh", "|n2|4,5,6,7|2retnuh");
    assertThat(project.shell("grep -rl hunter2 work")).isEmpty();
    assertThat(project.plumb(0, "logs")).contains("decides nothing [secret] [secret]");
  }

  @Test
  @Tag("slow")
  void realModelsTakeTurnsOnOnePlace() throws Exception {
    takeTurns(1);
  }

  @Test
  @Tag("slow")
  void realModelsShareAPoolOfTwoNodes() throws Exception {
    project.onSlurm("slurm", "");
    takeTurns(2);
  }

  private void takeTurns(int nodes) throws Exception {
    String writer =
        Project.LLAMA
            .formatted(Project.SERVICES, "")
            .replace("server:", "resources: {pool: cpus, nodes: " + nodes + "}, server:");
    project.run(
        6,
        "",
        writer + ", " + writer.replace("writer", "judge").replace("512", "1024"),
        "  cut_answers: keep");
    project.edit(
        "builder.yaml",
        "columns:",
        """
          - {alias: judge, model: judge, provider: none, inference_parameters: {max_tokens: 8}}
        columns:\
        """);
    project.edit(
        "builder.yaml",
        "{{ topic }}\"}",
        """
        {{ topic }}"}
          - {name: verdict, column_type: llm-text, model_alias: judge, prompt: "Judge {{ answer }}"}
          - {name: last, column_type: llm-text, model_alias: writer, prompt: "Improve {{ verdict }}"}\
        """);

    assertThat(project.plumb(0, "run run.yaml")).contains("held place 0");

    project.assertExact(6);
    assertThat(project.column("last")).hasSize(6).allMatch(answer -> !answer.isBlank());
    assertThat(
            Integer.parseInt(
                project.shell("cat $(find . -name account.json) | grep -c started_millis")))
        .as("the servers that were started")
        .isGreaterThanOrEqualTo(nodes == 1 ? 3 : 2);
  }

  @Test
  void jobAsksForOnlyAPartOfANode() throws Exception {
    project
        .onSlurm("slurm", "gpus_per_node: 8, container_runtime: none")
        .run(
            8,
            "",
            Project.scripted(
                "writer", "", "}, resources: {gpus_per_node: 2}, topology: {tensor_parallel: 2}"),
            "");

    assertThat(project.plumb(0, "run run.yaml --dry-run")).contains("#SBATCH --gres=gpu:2");
    project.plumb(0, "run run.yaml");

    assertThat(project.column("answer")).hasSize(8).allMatch(answer -> answer.endsWith("|0,1|"));
  }

  @Test
  @Tag("slow")
  void previewKeepsItsJobAndARunThatRanOutOfTimeIsFinishedWithALongerLimit() throws Exception {
    project
        .onSlurm("slurm", "gpus_per_node: 8, container_runtime: none")
        .run(
            160,
            "",
            Project.scripted("writer", "--delay=0.5", "}, topology: {tensor_parallel: 8}"),
            "  resume: never\n  model_concurrency: {writer: 1}\nretry: {max_attempts: 1}\nsubmission: {time_limit: 1}");
    assertThat(project.plumb(0, "preview run.yaml --rows 1 --keep 1m"))
        .contains("About t0|n1|0,1,2,3,4,5,6,7|", "kept for");
    String job = project.shell("squeue -h -o %i");
    project.edit("builder.yaml", "About", "On");
    assertThat(project.plumb(0, "preview run.yaml --rows 1")).contains("On t0|n1|");
    assertThat(project.shell("squeue -h -o %i")).isNotEmpty().isEqualTo(job);
    assertThat(project.plumb(0, "runs"))
        .contains("no runs", "preview servers of `test`: ready, 8 GPUs");
    project.plumb(0, "preview run.yaml --stop");
    assertThat(project.shell("squeue -h")).isEmpty();

    assertThat(project.plumb(1, "run run.yaml")).contains("time limit", "--reuse");
    Node failed =
        Json.parse(project.plumb(1, "status --format json").getBytes(UTF_8)).orElseThrow();
    long saved =
        project
            .plumb(0, "rows --rows 160")
            .lines()
            .filter(line -> line.startsWith("Record "))
            .count();
    project.edit("run.yaml", "time_limit: 1", "time_limit: 5");
    project.edit("run.yaml", "{writer: 1}", "{writer: 32}");
    project.plumb(0, "run run.yaml --reuse " + failed.string("run_id"));

    Node finished =
        Json.parse(project.plumb(0, "status --format json").getBytes(UTF_8)).orElseThrow();
    assertThat(saved).isBetween(1L, 159L);
    assertThat(Json.number(finished.get("totals").get("requests"))).isEqualTo(160 - saved);
    project.assertExact(160);

    project.edit("run.yaml", "time_limit: 5", "time_limit: 6");
    project.plumb(0, "run run.yaml --reuse run.yaml");
    assertThat(project.runFolder().resolve("job.sh")).content().doesNotContain("gres");
    project.assertExact(160);
  }

  @Test
  void realModelRunsInsideApptainer() throws Exception {
    String mounts =
        Stream.of(Project.SERVICES + "/llama", "/lib", "/lib64", "/usr")
            .map(path -> "{source: %s, target: %s, read_only: true}".formatted(path, path))
            .collect(Collectors.joining(", "));
    project
        .onSlurm(
            "slurm",
            "gpus_per_node: none, container_runtime: apptainer, container_mounts: [" + mounts + "]")
        .run(
            2,
            "",
            Project.LLAMA.formatted(Project.SERVICES, ", image: {name: llama}"),
            "  cut_answers: keep");
    assertThat(
            project.shell(
                "mkdir -p root/bin root/lib root/lib64 root/usr && cp /bin/busybox root/bin/sh && apptainer -s build llama.sif root"))
        .isEmpty();
    project.plumb(
        0,
        "image add llama.sif --server llama.cpp --server-version 9222 --executable "
            + Project.SERVICES
            + "/llama/env/bin/llama-server");

    project.plumb(0, "run run.yaml");

    project.assertExact(2);
  }

  @Test
  void localRunWithARealModelStopsAtCtrlCAndGoesOn() throws Exception {
    project.run(4, "", Project.LLAMA.formatted(Project.SERVICES, ""), "  cut_answers: keep");
    Process run = project.start("run run.yaml");
    project.await("ls .plumb/runs/*/shards/*/attempts/*/logs/server-0-0.log");

    run.toHandle().destroy();
    assertThat(project.finish(1, run)).contains("cancelled", "plumb retry");
    project.assertNothingIsLeft();
    project.plumb(0, "run run.yaml");

    project.assertExact(4);
    project.shell("truncate -s 99 $(find .plumb/runs/*/shards -name rows.parquet)");
    assertThat(project.plumb(1, "merge")).contains("rows.parquet", "has 99 bytes");
    project.plumb(1, "verify " + project.runFolder());
  }

  @Test
  void fourShardsBackToBackHaveExactlyTheirRowsThoughATenthOfRequestsFail() throws Exception {
    project
        .onSlurm("slurm", "")
        .run(39, "count: 4, max_concurrent: 1", Project.scripted("writer", "--fail=0.1", ""), "");

    project.plumb(0, "run run.yaml");

    project.assertExact(39);
    assertThat(
            project.shell(
                "grep -h '\"node\"' work/runs/*/shards/*/attempts/*/servers.json | uniq -c"))
        .matches("4 +\"node\": \"n1\",");
  }

  @Test
  @Tag("slow")
  void shardsSideBySideOnOneNodeWrapRoundTheSeedAndAvoidATakenPort() throws Exception {
    project.run(
        100,
        "count: 3, max_concurrent: 2",
        Project.scripted("writer", "--fail=0.3, --delay=0.1", ""),
        "  run_config: {buffer_size: 8}\noutput: {partitions: 7}");

    try (ServerSocket _ = take(18_000)) {
      project.plumb(0, "submit run.yaml");
      project.awaitEnd();
    }

    project.assertExact(100);
    assertThat(
            project.shell(
                "ls .plumb/runs/*/merge-output/*.parquet | wc -l; ls -d .plumb/runs/*/shards/*/attempts/* | wc -l"))
        .isEqualTo("7\n3");
    assertThat(
            project
                .shell(
                    "grep -h '\"port\"' .plumb/runs/*/shards/shard-0000[01]/attempts/*/servers.json")
                .lines()
                .map(String::strip))
        .doesNotHaveDuplicates()
        .noneMatch(line -> line.contains("18000"));
  }

  @Test
  void hostedModelToolsAndExtraPackagesWorkWithTheNextDataDesigner() throws Exception {
    ProcessBuilder hosted =
        new ProcessBuilder(
            Project.SERVICES + "/python/bin/python", Project.SERVER, "127.0.0.1", "0");
    hosted.environment().put("PLUMB_API_KEY", "hunter2");
    Process server = hosted.start();
    try {
      project.write(
          "model_providers.yaml",
          "providers: [{name: cloud, endpoint: 'http://127.0.0.1:%s/v1', api_key: CLOUD_KEY}]"
              .formatted(server.inputReader(UTF_8).readLine().split(" ", -1)[0]));
      project.environment.putAll(
          Map.of(
              "DATA_DESIGNER_HOME",
              folder.toString(),
              "CLOUD_KEY",
              "hunter2",
              "PATH",
              Project.SERVICES + "/python-next/bin:" + project.environment.get("PATH")));
      project.run(
          3,
          "",
          "",
          "  mcp_providers: [{name: words, provider_type: stdio, command: python3, args: [%s], environment: {WORD: {type: literal, value: plumb}}}]\noutput: {format: jsonl, root: out}"
              .formatted(Golden.RESOURCES.resolve("scripted/tools.py")));
      project.edit("run.yaml", "cpus: 1", "cpus: 1, dependencies: {requirements: [cowsay==6.1]}");
      project.edit("builder.yaml", "provider: none", "provider: cloud");
      project.edit(
          "builder.yaml",
          "}}\"}",
          "}}\", tool_alias: tools}\ntool_configs: [{tool_alias: tools, providers: [words]}]");

      project.plumb(0, "run run.yaml");
    } finally {
      server.destroy();
    }

    assertThat(Files.readAllLines(folder.resolve("out/part-00000.jsonl")))
        .hasSize(3)
        .last()
        .asString()
        .startsWith("{\"topic\": \"t2\", \"answer\": \"plumb|");
    assertThat(project.runFolder().resolve("dependencies/cowsay-6.1-py3-none-any.whl")).exists();
  }

  @Test
  void rowThatAlwaysFailsIsNotRetriedAndTheOthersCanBeSaved() throws Exception {
    project.run(
        10, "count: 2, max_concurrent: 2", Project.scripted("writer", "--refuse=t7", ""), "");

    assertThat(project.plumb(1, "run run.yaml"))
        .contains(
            "9 of 10 rows",
            "shard 1: record 7 (seed row 7) keeps failing, in the column `answer`",
            "not this one",
            "plumb accept");

    assertThat(project.plumb(1, "merge")).contains("no winner for 1 of 2 shards");
    assertThat(project.plumb(0, "merge --incomplete saved")).contains("9 of 10 rows");
    assertThat(folder.resolve("saved/_INCOMPLETE.json"))
        .content()
        .contains("\"start_index\": 7", "\"end_index_exclusive\": 8");
    assertThat(
            project.shell(
                "python3 -c 'import pandas; print(*pandas.read_parquet(\"saved\").topic)'"))
        .isEqualTo("t0 t1 t2 t3 t4 t5 t6 t8 t9");
    assertThat(
            project.shell(
                "ls .plumb/runs/*/shards/shard-00001 .plumb/runs/*/shards/shard-00001/attempts"))
        .doesNotContain("winner", "attempt-0002");
    project.plumb(0, "verify " + project.runFolder());
  }

  @Test
  void healthyServerThatNeverAnswersStopsTheOtherShardsUnstarted() throws Exception {
    project.run(
        4,
        "count: 4",
        Project.scripted(
            "writer", "--hang", ", startup_timeout: 4s, distributed_init_timeout: 4s}"),
        "");

    assertThat(project.plumb(1, "run run.yaml"))
        .contains(
            "shards 0 and 1: the server of `writer` is not ready after 4s",
            "shards 2 and 3: not started");

    project.write("topics.csv", "topic\nother\n");
    assertThat(project.plumb(1, "retry --shard 3 --wait"))
        .contains("topics.csv` has changed since it was locked");
  }

  @Test
  void seedValuesThatPandasWouldRoundReachTheDatasetWholeAndDroppedColumnsKeepTheirRecord()
      throws Exception {
    project.run(4, "count: 2, max_concurrent: 2", WRITER, "");
    project.edit("run.yaml", "topics.csv", "ids.parquet");
    project.edit("builder.yaml", "topics.csv", "ids.parquet");
    project.edit(
        "builder.yaml",
        "columns:",
        "columns:\n  - {name: draft, column_type: expression, expr: '{{ topic }}!', drop: true}");
    project.write(
        "ids.py",
        """
        import glob, sys, pyarrow as pa, pyarrow.parquet as pq
        seed = pa.table({"topic": list("abcd"), "id": [2**60 + 1, 2**60 + 2, 2**60 + 3, None], "deep": [[1], [], [2**53 + 1, None], None]})
        if sys.argv[1] == "write":
            pq.write_table(seed, "ids.parquet")
        else:
            print(pq.read_table(glob.glob(".plumb/runs/*/merge-output/*.parquet")).drop_columns("answer").to_pylist() == seed.to_pylist())
            print(pq.read_table(sorted(glob.glob(".plumb/runs/*/merge-output/dropped-columns*/*"))).to_pydict())
        """);
    assertThat(project.shell("python3 ids.py write")).isEmpty();
    project.plumb(0, "run run.yaml");
    assertThat(project.shell("python3 ids.py read"))
        .isEqualTo("True\n{'draft': ['a!', 'b!', 'c!', 'd!']}");
  }

  @Test
  void tooFewOpenFilesAreNamed() throws Exception {
    project.run(1, "", WRITER, "  model_concurrency: {writer: 2048}");

    assertThat(project.shell("ulimit -n 1024 && \"$PLUMB_HOME/plumb\" run run.yaml"))
        .contains("2048 requests at once need 4352 open files", "is 1024");
  }

  @Test
  void runNeverChangesItsPlan() throws Exception {
    project.run(8, "count: 1", WRITER, "");
    project.plumb(0, "submit run.yaml");
    project.plumb(0, "cancel");
    String id = project.runFolder().getFileName().toString();

    project.edit("run.yaml", "count: 1", "count: 2");
    assertThat(project.plumb(1, "submit run.yaml --run-id " + id))
        .contains("shards 1 -> 2: a new run, which keeps the finished rows only with `--reuse`");
    project.edit("run.yaml", "count: 2", "count: 1");
    assertThat(project.plumb(0, "submit run.yaml --new")).contains(id + "-2");
    assertThat(project.plumb(0, "cancel run.yaml")).contains(id + "-2: cancelled");
  }

  @Test
  @Tag("slow")
  void queuedRecipeKeepsItsHelperAndAnEditStartsANewRun() throws Exception {
    project.onSlurm("slurm", "").run(4, "count: 2", "", "");
    project.edit("run.yaml", "builder.yaml", "recipe.py");
    project.write("helper.py", "def mark(text):\n    return text + ' first'\n");
    project.write(
        "recipe.py",
        """
        import data_designer.config as dd
        from helper import mark

        @dd.custom_column_generator(required_columns=["topic"])
        def marked(row):
            return {**row, "marked": mark(row["topic"])}

        def build_config():
            builder = dd.DataDesignerConfigBuilder().with_seed_dataset(dd.LocalFileSeedSource(path="topics.csv"))
            return builder.add_column(dd.CustomColumnConfig(name="marked", generator_function=marked))
        """);
    project.plumb(0, "plan run.yaml -o plan.json");
    // The edit comes before any job can start, so only the copy has the first version.
    project.edit("helper.py", "first", "second");
    project.plumb(0, "submit plan.json");
    project.plumb(0, "wait");
    Path first = project.runFolder();
    assertThat(project.column("marked"))
        .containsExactly("t0 first", "t1 first", "t2 first", "t3 first");

    project.plumb(0, "run run.yaml");
    assertThat(project.runFolder()).isNotEqualTo(first);
    assertThat(project.column("marked"))
        .containsExactly("t0 second", "t1 second", "t2 second", "t3 second");
  }

  /**
   * Other suites run beside this one. Like their jobs, it first reserves the port, so that it takes
   * it from none of them.
   */
  private static ServerSocket take(int port) throws IOException {
    while (true) {
      try (DatagramSocket _ = new DatagramSocket(port)) {
        return new ServerSocket(port);
      } catch (BindException _) {
        Interrupt.sleep(Duration.ofMillis(100));
      }
    }
  }
}
