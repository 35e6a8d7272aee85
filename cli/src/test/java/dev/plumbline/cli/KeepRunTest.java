package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An exact number of good rows on a real Slurm, with nothing alive on the login host. */
@Tag("faults")
class KeepRunTest {
  private static final Path RECIPE =
      Golden.REPOSITORY.resolveSibling("shared/public/recipes/text_to_python.py");

  @TempDir Path folder;
  private Project project;

  @BeforeEach
  void create() throws IOException {
    project = new Project(folder).onSlurm("slurm", "");
  }

  @AfterEach
  void leavesNothingBehind() {
    project.assertNothingIsLeft();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void publishedRecipeGivesExactlyItsRows(boolean killsAJob) throws Exception {
    assumeTrue(Files.exists(RECIPE), "the recipe is not in this checkout");
    Files.copy(RECIPE, folder.resolve("recipe.py"));
    project.write(
        "run.yaml",
        """
        schema_version: 1
        name: code
        builder: {source: "recipe.py:build_config", arguments: {model_alias: openai-text}}
        client: {cpus: 1}
        array_tasks: {count: 3}
        invocation: {num_records: 3000, dataset_name: code}
        keep:
          where: ["{{ code_validity_result.is_valid }}", "{{ code_judge_result.Relevance.score >= 2 }}"]
          rows: 500
        deployments:
          - model_alias: openai-text
            model: ./model
            server:
              type: command
              command: [python3, %s/benchmarks/gpu_sim.py, --host, "{host}", --port, "{port}"]
              environment: {GPU_SIM: {type: literal, value: tokens=20 slots=12}}
        """
            .formatted(Golden.REPOSITORY));

    project.plumb(0, "submit run.yaml");
    if (killsAJob) {
      project.await(
          "ls work/runs/*/shards/shard-00000/attempts/attempt-0001/work/*/parquet-files/*.parquet");
      assertThat(project.shell("scancel --signal=KILL --full $(squeue -h -t R -o %i | grep _0$)"))
          .isEmpty();
    }
    project.awaitEnd();

    assertThat(project.column("instruction")).hasSize(500);
    assertThat(
            project.shell(
                """
                python3 -c "import duckdb; print(*duckdb.sql('select count(*), min(code_judge_result.Relevance.score::int),'
                  ' bool_and(code_validity_result.is_valid) from read_parquet(?)', params=['work/runs/*/merge-output/*.parquet']).fetchone())"
                """))
        .isEqualTo("500 2 True");
    assertThat(project.shell("grep -rhs '\"cause\"' --include=failure.json work/runs"))
        .isEqualTo(killsAJob ? "\"cause\": \"killed\"," : "");
  }

  /** The seed has each topic twenty times, so the first merge finds too few rows. */
  @Test
  void realModelIsToppedUpToItsRows() throws Exception {
    project.write(
        "topics.csv",
        IntStream.range(0, 800)
            .mapToObj(row -> "t" + row % 40)
            .collect(Collectors.joining("\n", "topic\n", "\n")));
    project.run(
        800,
        "count: 2",
        Project.LLAMA.formatted(Project.SERVICES, ""),
        """
          cut_answers: keep
        keep: {where: "{{ answer | length is even }}", tries: 2, unique: topic, rows: 36}
        """);

    project.plumb(0, "submit run.yaml");
    project.awaitEnd();

    assertThat(project.column("topic")).hasSize(36).doesNotHaveDuplicates();
    assertThat(
            project.shell(
                """
                python3 -c "import glob, pandas; print({len(each) % 2 for each in pandas.read_parquet(glob.glob('work/runs/*/merge-output/*.parquet')).answer})"
                """))
        .isEqualTo("{0}");
    assertThat(project.shell("ls -d work/runs/*/shards/*/attempts/*")).contains("attempt-0002");
  }
}
