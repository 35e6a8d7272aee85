package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Real faults on a real Slurm. Each run ends in the exact dataset with no manual step. They take
 * minutes: {@code -Pfaults}. The quickest also run with {@code -Preal}.
 */
@Tag("faults")
class FaultTest {
  private static final String SLOW = Project.scripted("writer", "--delay=1", "");
  private static final String RESUMING =
      "  model_concurrency: {writer: 4}\n  run_config: {buffer_size: 4}\n";
  private static final String UNDER_WAY =
      "grep -L '\"rows\": 0' work/runs/*/shards/shard-00000/attempts/attempt-0001/progress.json";

  @TempDir Path folder;
  private Project project;

  @BeforeEach
  void create() throws IOException {
    project = new Project(folder).onSlurm("slurm", "");
  }

  @AfterEach
  void restorePower() {
    project.shell("rm -f $SERVICES/*/off/*");
    project.await("sacctmgr -n show cluster");
    project.assertNothingIsLeft();
  }

  @Tag("real")
  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '~',
      value = {
        "killed,       scancel --signal=KILL --full $(squeue -h -t R -o %i)",
        // Without a list of ids, `ps` would list other processes of this user.
        "server_died,  own=$("
            + Project.OWN_PROCESSES
            + "); : \"${own:?the project has no process}\";"
            + " kill -9 $(ps -o pid= -o args= $own | awk '$3 ~ /server.py$/ {print $1}')"
      })
  void killedProcessCostsOnlyTheOpenBatches(String cause, String fault) throws Exception {
    failInTheMiddle(cause, fault);
  }

  @ParameterizedTest
  @CsvSource({
    "node_failure, touch $SERVICES/slurm/off/$(squeue -h -t R -o %N)",
    "killed,       touch $SERVICES/slurm/off/slurmdbd; scancel $(squeue -h -t R -o %i)"
  })
  void powerCutCostsOnlyTheOpenBatches(String cause, String fault) throws Exception {
    failInTheMiddle(cause, fault);
  }

  private void failInTheMiddle(String cause, String fault) throws Exception {
    project.run(32, "", SLOW, RESUMING).plumb(0, "submit run.yaml");
    project.await(UNDER_WAY);

    assertThat(project.shell(fault)).isEmpty();
    project.awaitEnd();

    project.assertExact(32);
    assertThat(project.shell("cat work/runs/*/shards/*/attempts/attempt-0001/failure.json"))
        .contains("\"cause\": \"" + cause);
    assertThat(project.shell("cat work/runs/*/shards/*/attempts/attempt-0002/progress.json"))
        .contains("\"kept\"")
        .doesNotContain("\"kept\": 0");
  }

  @Test
  void timeLimitIsSeenComingAndCostsNoAttempt() throws Exception {
    project.run(220, "", SLOW, RESUMING + "retry: {max_attempts: 1}\nsubmission: {time_limit: 1}");

    project.plumb(0, "run run.yaml");

    project.assertExact(220);
    assertThat(project.shell("cat work/runs/*/shards/*/attempts/attempt-0001/failure.json"))
        .contains("time_limit", "\"progressed\": true");
  }

  @Test
  void controllerIsDownDuringSubmitAndDuringStatus() throws Exception {
    project.run(16, "", SLOW, "  model_concurrency: {writer: 1}\n").plumb(0, "lock run.yaml");
    project.shell("touch $SERVICES/slurm/off/slurmctld; sleep 1");
    Process submit = project.start("submit run.yaml");
    project.await("grep 'waiting, since' plumb.log");
    project.shell("rm $SERVICES/slurm/off/slurmctld");
    project.finish(0, submit);

    project.await("ls work/runs/*/shards/*/attempts/*/claim.json");
    // Slurm saves its state within five seconds. If it loses power sooner, it forgets the new jobs.
    project.shell("sleep 6; touch $SERVICES/slurm/off/slurmctld; sleep 1");
    assertThat(project.plumb(3, "status")).contains("Unable to contact", "of 16 rows");
    project.shell("rm $SERVICES/slurm/off/slurmctld");
    project.awaitEnd();

    project.assertExact(16);
  }

  @Test
  void serverThatStopsAnsweringIsNotTakenForRowsThatFail() throws Exception {
    project.run(
        32,
        "",
        Project.scripted("writer", "--delay=1, --down-while=" + project.folder + "/down", ""),
        RESUMING);
    Process run = project.start("run run.yaml");
    project.await(UNDER_WAY);
    project.write("down", "");
    project.await("grep -l 'stopped answering' work/runs/*/shards/*/attempts/*/failure.json");
    project.shell("rm down");
    project.finish(0, run);

    project.assertExact(32);
  }

  @Test
  void twelveShardsPassThroughArraysOfFiveAndAQueueOfSix() throws Exception {
    project
        .onSlurm("tiny", "")
        .run(24, "count: 12, max_concurrent: 2", Project.scripted("writer", "", ""), "");

    project.plumb(0, "submit run.yaml");
    project.awaitEnd();

    project.assertExact(24);
    assertThat(project.shell("ls -d work/runs/*/shards/*/attempts/* | wc -l")).isEqualTo("12");
  }

  @Test
  void submitThatIsKilledOrDoubledGivesOneSetOfJobs() throws Exception {
    Random chance = new Random(1);
    // With the partition down, jobs stay in the queue to be counted.
    project.run(30, "count: 30", SLOW, "").plumb(0, "lock run.yaml");
    project.shell("as-admin scontrol update PartitionName=gpu State=DOWN");
    try {
      long start = System.nanoTime();
      project.plumb(0, "submit run.yaml --run-id whole");
      long whole = (System.nanoTime() - start) / 1_000_000;
      project.plumb(0, "cancel whole");
      for (int round = 0; round < 23; round++) {
        Process first = project.start("submit run.yaml --run-id run" + round);
        if (round < 20) {
          first.waitFor(Duration.ofMillis(chance.nextLong(whole / 4, whole)));
          first.destroyForcibly().waitFor();
        }
        project.finish(0, project.start("submit run.yaml --run-id run" + round));
        assertThat(first.waitFor() == 0 || round < 20).isTrue();

        assertThat(project.shell("squeue -h -r -o '%F %j %r' | grep -v watch | uniq -c"))
            .as("round %d", round)
            .matches("30 \\d+ \\S+ (?!JobHeld)\\w+");
        assertThat(project.shell("squeue -h -o '%Z %j' | grep -c '/run" + round + " .*watch'"))
            .isEqualTo("1");
        assertThat(project.plumb(0, "verify work/runs/run" + round)).contains("holds\n");
        project.plumb(0, "cancel run" + round);
      }
    } finally {
      project.shell("scancel --me; as-admin scontrol update PartitionName=gpu State=UP");
    }
  }
}
