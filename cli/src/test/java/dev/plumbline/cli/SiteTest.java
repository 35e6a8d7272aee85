package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs under the conditions of a real site: no internet on the nodes, a disk that fails, and
 * preemption.
 */
@Tag("real")
class SiteTest {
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

  @Test
  void modelIsDownloadedOnceAndLaterShardsStartWithAWarmCache() throws Exception {
    project.run(4, "count: 4, max_concurrent: 2", Project.scripted("writer", "", ""), "");
    project.edit("run.yaml", "./model", "HuggingFaceTB/SmolLM2-135M-Instruct");
    project.edit("run.yaml", "'{port}'", "'{port}', --hub-model, '{model}'");
    project.environment.put("HF_HUB_CACHE", folder + "/hub");

    // The cluster's nodes have no route to any other network.
    project.plumb(0, "run run.yaml");

    assertThat(project.column("answer").stream().map(answer -> answer.replaceFirst(".*\\|", "")))
        .startsWith("269060552 1 cold")
        .endsWith("269060552 1 warm")
        .hasSize(4);
    assertThat(project.shell("find hub -type f -size +10M | wc -l")).isEqualTo("1");
    String jobs =
        project.shell(
            "grep -h '\"job\": [0-9]' work/runs/*/journal/0001.outcome.json | tr -dc 0-9");
    assertThat(
            project.await(
                "sacct -nP -j "
                    + jobs
                    + " -o JobName,State | sed -n 's/^server.*|//p' | uniq -c | grep -v RUNNING"))
        .isEqualTo("4 COMPLETED");

    // The same commit is not asked for again, and a file that the cache has lost is.
    project.environment.put("HF_ENDPOINT", "http://127.0.0.1:" + Project.closedPort());
    project.plumb(0, "submit run.yaml --new");
    project.plumb(0, "cancel");
    project.shell("rm hub/*/snapshots/*/config.json");
    assertThat(project.plumb(3, "retry")).contains("cannot be downloaded", "--no-download");
  }

  @Test
  @Tag("slow")
  void purgedRuntimeEmptiedProgressAndFailedReadsStopNoRunAndSlurmIsSeldomAsked() throws Exception {
    project.run(
        120,
        "",
        Project.scripted("writer", "--delay=1, --cold-while=" + folder + "/cold", ""),
        "  model_concurrency: {writer: 4}\n  run_config: {buffer_size: 4}");
    project.write("cold", "");
    // Each of Slurm's commands notes when it is called from outside a job.
    assertThat(
            project.shell(
                """
                mkdir bin && for tool in $SERVICES/slurm/bin/s*; do
                  printf '#!/bin/sh\\n[ -n "$SLURM_JOB_ID" ] || echo $0 >>%s/calls\\nexec %s "$@"\\n' $PWD $tool >bin/${tool##*/}
                done; chmod +x bin/*
                """))
        .isEmpty();
    project.edit("profile.yaml", Project.SERVICES + "/slurm/bin", folder + "/bin");
    project.plumb(0, "submit run.yaml");
    assertThat(project.await("\"$PLUMB_HOME/plumb\" status | grep 503"))
        .contains("Loading", "shard 0", "warming up");
    project.plumb(0, "cancel");
    project.shell(
        "rm cold work/runtime/*/runtime/lib/modules work/runtime/*.tar.gz; truncate -s 0 work/runtime/*/worker/__main__.py");

    failOneReadIn(7);
    Process run = project.start("retry --wait");
    project.await("ls work/runs/*/shards/*/attempts/attempt-0002/progress.json");
    project.write("calls", "");
    long start = System.nanoTime();
    while (System.nanoTime() - start < 20e9) {
      assertThat(
              project.shell(
                  "for file in work/runs/*/shards/*/attempts/*/progress.json; do : >$file; done; sleep 0.2"))
          .isEmpty();
    }
    assertThat(Files.readAllLines(folder.resolve("calls")))
        .as("calls in 20 seconds")
        .hasSizeLessThanOrEqualTo(3);
    assertThat(project.shell("PROJECT=$PWD \"$PLUMB_HOME/plumb\" status"))
        .contains("of 120 rows")
        .doesNotContain("error");
    project.finish(0, run);
    project.environment.remove("LD_PRELOAD");
    project.assertExact(120);
    assertThat(project.shell("ls work/runs/*/shards/*/attempts"))
        .isEqualTo("attempt-0001\nattempt-0002");
    assertThat(project.shell("ls work/runs/*/collections")).isEqualTo("collection-0001");
  }

  @Test
  void failedReadsChangeNoPlanLockOrDataset() throws Exception {
    project.run(
        8, "count: 4", Project.scripted("writer", "", ""), "output: {partitions: 4, root: out}");
    project.plumb(0, "run run.yaml");
    String plan = project.plumb(0, "plan run.yaml --format=json");
    String digests = "sha256sum run.lock.json out/*.parquet; stat -c %y run.lock.json";
    String before = project.shell(digests);
    assertThat(before.lines()).hasSize(6);

    // Each period puts the failures on other reads.
    for (int period = 5; period <= 11; period++) {
      failOneReadIn(period);
      assertThat(project.plumb(0, "plan run.yaml --format=json")).isEqualTo(plan);
      project.shell(period % 2 == 0 ? "rm out/*.parquet" : "rm out/*");
      project.plumb(0, "merge");
      assertThat(project.plumb(0, "verify " + project.runFolder())).contains("; merged");
      assertThat(project.shell(digests)).as("one read in %d fails", period).isEqualTo(before);
    }
  }

  @Test
  void serversOnOneGpuStartInTurnWithCpusOfTheirOwnAndPreemptionKeepsTheirRows() throws Exception {
    String shared =
        "}, resources: {shared_node: one, gpus_per_node: 8, gpu_start_index: 0}, topology: {tensor_parallel: 8}";
    String arguments = "--delay=1, --alone=" + folder + "/starting";
    project
        .onSlurm("slurm", "gpus_per_node: 8, container_runtime: none")
        .run(
            24,
            "",
            Project.scripted("writer", arguments, shared)
                + ", "
                + Project.scripted("critic", arguments, shared),
            "  model_concurrency: {writer: 4}\n  run_config: {buffer_size: 4}\nsubmission: {partition: low, memory: 100G}");
    project.edit(
        "builder.yaml", "columns:", "  - {alias: critic, model: critic, provider: none}\ncolumns:");
    project.shell(
        "as-admin scontrol create PartitionName=low Nodes=n4 PriorityTier=0 GraceTime=60");
    try {
      Process run = project.start("run run.yaml");
      project.await(
          "grep -L '\"rows\": 0' work/runs/*/shards/*/attempts/attempt-0001/progress.json");
      assertThat(project.shell("squeue -h -p low -t R -o %C")).isEqualTo("21");
      assertThat(project.shell("sbatch -Q -w n4 --gres=gpu:8 -o /dev/null --wrap true")).isEmpty();
      project.finish(0, run);
      project.assertNothingIsLeft();
    } finally {
      project.shell("as-admin scontrol delete PartitionName=low");
    }
    project.assertExact(24);
    assertThat(project.shell("cat work/runs/*/shards/*/attempts/attempt-0001/failure.json"))
        .contains("\"cause\": \"preempted\"");
    assertThat(project.shell("cat work/runs/*/shards/*/attempts/attempt-0002/progress.json"))
        .contains("\"kept\"")
        .doesNotContain("\"kept\": 0");
  }

  @Test
  void watcherThatMayNotSubmitLeavesTheRunForALoginNode() throws Exception {
    Services.assumeSlurmTellsHostsApart();
    project
        .onSlurm("tiny", "")
        .run(2, "", Project.scripted("writer", "--cold-while=" + folder + "/cold", ""), "");
    project.write("cold", "");
    project.shell(
        "as-admin scontrol update PartitionName=gpu AllocNodes=login; as-admin scontrol update PartitionName=cpu AllocNodes=login");
    try {
      assertThat(project.plumb(0, "submit run.yaml")).contains("warning[cluster-watcher]");
      project.shell(
          "scancel --signal=KILL --full " + project.await("squeue -h -t R -o %i") + "; rm cold");
      assertThat(
              project.await(
                  "\"$PLUMB_HOME/plumb\" status | grep -B9 'Next.*plumb retry' | grep -B9 -A9 denied"))
          .contains("Access/permission denied")
          .doesNotContain(": failed");
      project.plumb(0, "retry --wait");
    } finally {
      project.shell(
          "as-admin scontrol update PartitionName=gpu AllocNodes=ALL; as-admin scontrol update PartitionName=cpu AllocNodes=ALL");
    }
    project.assertExact(2);
  }

  @Test
  void startsUnderASitesLimitsAndJavaOptions() throws Exception {
    project.run(1, "", Project.scripted("writer", "", ""), "");
    project.environment.put("_JAVA_OPTIONS", "-Xms64g -XX:+UseParallelGC");
    assertThat(project.shell("ulimit -v 2000000 && \"$PLUMB_HOME/plumb\" check run.yaml --offline"))
        .startsWith("run.yaml: no errors");
    assertThat(project.shell("ulimit -v 500000 && \"$PLUMB_HOME/plumb\" --version"))
        .contains("'ulimit -v' is 500000");
  }

  private void failOneReadIn(int period) {
    assertThat(
            project.shell(
                "[ -e stale.so ] || gcc -w -shared -fPIC -o stale.so "
                    + Golden.RESOURCES.resolve("scripted/stale.c")))
        .isEmpty();
    project.environment.put("LD_PRELOAD", folder + "/stale.so");
    project.environment.put("STALE_PERIOD", Integer.toString(period));
  }
}
