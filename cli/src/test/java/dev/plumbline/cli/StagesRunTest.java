package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stages on a real Slurm, with nothing alive on the login host. */
@Tag("real")
class StagesRunTest {
  @Test
  void threeStagesFinishAfterSubmitAndAnEditDoesNotReachThem(@TempDir Path folder)
      throws Exception {
    Project project =
        new Project(folder).onSlurm("tiny", "gpus_per_node: 8, container_runtime: none");
    project.write(
        "run.yaml",
        """
        schema_version: 1
        name: test
        client: {cpus: 1}
        deployments: [%s]
        stages:
          - name: halves
            builder:
              inline:
                seed_config: {source: {seed_type: local, path: topics.csv}}
                columns: [{name: upper, column_type: expression, expr: "{{ topic | upper }}"}]
            invocation: {num_records: 3}
            expand: {half: "{{ [upper ~ 'a', upper ~ 'b'] }}"}
          - name: answers
            builder:
              inline:
                model_configs: [{alias: writer, model: writer, provider: none}]
                columns: [{name: answer, column_type: llm-text, model_alias: writer, prompt: "About {{ half }}"}]
          - name: titles
            builder: {source: last.yaml}
            array_tasks: {count: 2}
        """
            .formatted(Project.scripted("writer", "", "}, topology: {tensor_parallel: 8}")));
    project.write(
        "last.yaml", "columns: [{name: title, column_type: expression, expr: '{{ half }}!'}]");

    project.plumb(0, "submit run.yaml");
    assertThat(project.shell("grep -h '\"stage\"' work/workflows/*/journal/*"))
        .isEqualTo("\"stage\": 0");
    project.edit("last.yaml", "!", "?");
    project.await("ls work/runs/test.titles-*/merge-output/collection-result.json");
    project.assertNothingIsLeft();

    assertThat(project.column("title"))
        .containsExactly("T0a!", "T0b!", "T1a!", "T1b!", "T2a!", "T2b!");
    assertThat(project.plumb(0, "status")).containsPattern("Stages of test-\\w+: succeeded");
    assertThat(project.shell("ls work/runs | cut -d- -f1").lines())
        .containsExactly("test.answers", "test.halves", "test.titles");
    assertThat(project.shell("grep -l -- '--gres=gpu' work/runs/*/job.sh | cut -d- -f1"))
        .isEqualTo("work/runs/test.answers");
  }
}
