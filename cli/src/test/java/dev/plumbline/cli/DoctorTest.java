package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code plumb doctor} on a sound cluster, and on ones that are really broken. {@code real/run.txt}
 * has one more.
 */
@Tag("real")
class DoctorTest {
  private static final Path LOGIN_ONLY = Project.SERVICES.resolve("slurm/login-only");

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
  void passesASoundSite() throws Exception {
    withImage("container_mounts: [{source: %s/model, target: /model}]".formatted(folder));
    assertThat(project.plumb(0, "doctor"))
        .containsSubsequence(
            "2 nodes and 16 GPUs",
            "it is shared",
            "runtime starts",
            "imports Data Designer",
            "sees its mounts, and is assigned 8 GPUs",
            "reach each other",
            "can submit jobs")
        .doesNotContain("failed", "skipped");
    assertThat(folder.resolve("work/runs")).isEmptyDirectory();
  }

  @Test
  void namesAWorkspaceThatTheNodesLackAndAWatcherThatCannotStart() throws Exception {
    project.onSlurm(
        "slurm",
        "gpus_per_node: none, container_runtime: none, watcher: {partition: gpu, time_limit: '9:00:00'}");
    project.edit("profile.yaml", folder + "/work", LOGIN_ONLY + "/work");
    assertThat(project.plumb(1, "doctor"))
        .containsSubsequence(
            "workspace: the job has left no trace",
            "set `workspace_root`",
            "watcher: Slurm will never start it: PartitionTimeLimit",
            "set the profile's `watcher`");
  }

  @Test
  void namesAMissingPythonAMissingMountAFirewallAndAWatcherThatCannotSubmit() throws Exception {
    Services.assumeSlurmTellsHostsApart();
    assertThat(
            project.shell(
                "cd "
                    + LOGIN_ONLY
                    + " && mkdir -p models && printf '#!/bin/sh\\nexec python3 \"$@\"\\n' >python && chmod +x python"))
        .isEmpty();
    withImage(
        "python: %s/python, container_mounts: [{source: %s/models, target: /model}]"
            .formatted(LOGIN_ONLY, LOGIN_ONLY));
    String firewall =
        "for node in n1 n2 n3 n4; do as-admin nsenter --net=$SERVICES/slurm/run/$node.net ip rule %s ipproto tcp dport 20000 prohibit; done; as-admin scontrol update PartitionName=gpu AllocNodes=%s";
    assertThat(project.shell(firewall.formatted("add", "login"))).isEmpty();
    try {
      assertThat(project.plumb(1, "doctor"))
          .containsSubsequence(
              "workspace  passed",
              "python: on n",
              "set `python`",
              "container: the image `any` does not start",
              "login-only/models",
              "correct it in `container_mounts`",
              "network: n",
              "cannot connect to",
              "allow TCP",
              "watcher: it starts, but cannot submit",
              "AllocNodes");
    } finally {
      project.shell(firewall.formatted("del", "ALL"));
    }
  }

  private void withImage(String settings) throws Exception {
    project.onSlurm("slurm", "gpus_per_node: 8, container_runtime: apptainer, " + settings);
    assertThat(
            project.shell(
                "mkdir -p root/bin root/model && cp /bin/busybox root/bin/sh && apptainer -s build any.sif root"))
        .isEmpty();
    project.plumb(0, "image add any.sif --server command --server-version 1 --executable /bin/sh");
  }
}
