package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.journal.Failure;
import dev.plumbline.runner.system.RunnerException;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * The real loop of a job, on a simulated clock, workers and servers. A calm job makes about 8 rows
 * a second.
 */
class JobSimulationTest {
  private static final int RECORDS = 2000;

  /** What a worker may have answered and not yet saved. */
  private static final int UNSAVED = 60;

  @Test
  void calmJobAsksOnceForEachRecord() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 59);

    assertThat(run.play(_ -> {})).isEmpty();
    assertThat(run.disk.answers).isEqualTo(RECORDS);
    assertThat(run.disk.segments).as("the work folder is deleted").isEmpty();
  }

  @Test
  void deadWorkerIsStartedAgainAndCostsOnlyItsUnsavedRows() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 59);

    assertThat(run.play(job -> job.at(61, () -> job.workers.getFirst().kill()))).isEmpty();
    assertThat(run.jobs.getFirst().workers).hasSize(2);
    assertThat(run.disk.answers).isBetween(RECORDS + 1L, (long) RECORDS + UNSAVED);
  }

  @Test
  void frozenWorkerEndsItsAttemptAndTheNextKeepsItsRows() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 59);

    assertThat(run.play(job -> job.at(61, () -> freezeFirstJob(run))))
        .containsExactly(Failure.Cause.WORKER);
    assertThat(run.jobs.getFirst().seconds()).isBetween(20 * 60L, 22 * 60L);
    assertThat(run.disk.answers).isLessThanOrEqualTo(RECORDS + UNSAVED);
  }

  private static void freezeFirstJob(SimulatedJobs run) {
    run.jobs.getFirst().workers.getFirst().freeze();
  }

  @Test
  void jobStopsBeforeItsTimeLimitAndLosesNoFinishedRow() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 2);

    assertThat(run.play(_ -> {})).hasSizeGreaterThan(1).containsOnly(Failure.Cause.TIME_LIMIT);
    assertThat(run.disk.answers).isEqualTo(RECORDS);
  }

  @Test
  void hungReplicaIsTakenOutAndStartedAgainWithAnotherSeed() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 59);

    assertThat(run.play(job -> job.at(60, () -> job.servers.replica(1).isHung = true))).isEmpty();
    assertThat(run.jobs.getFirst().servers.started)
        .extracting(server -> server.restarts)
        .containsExactly(0, 0, 1);
    assertThat(run.jobs.getFirst().seconds()).isLessThan(8 * 60);
    assertThat(run.disk.answers).isEqualTo(RECORDS);
  }

  @Test
  void deadServerEndsItsAttemptAndTheNextKeepsItsRows() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 59);

    assertThat(run.play(job -> job.at(200, () -> job.servers.replica(0).hasDied = true)))
        .containsExactly(Failure.Cause.SERVER_DIED);
    assertThat(run.disk.answers).isEqualTo(RECORDS);
  }

  @Test
  void anyMixOfFaultsEndsWithEveryRow() throws RunnerException {
    for (int seed = 0; seed < 20; seed++) {
      Random chance = new Random(seed);
      SimulatedJobs run = new SimulatedJobs(seed, 600, 2 + chance.nextInt(10));
      int[] kills = {0};
      var _ =
          run.play(job -> {
            for (int faults = run.jobs.size() > 4 ? 0 : chance.nextInt(4); faults > 0; faults--) {
              int kind = chance.nextInt(3);
              int replica = chance.nextInt(2);
              job.at(
                  45 + chance.nextInt(60),
                  () -> {
                    switch (kind) {
                      case 0 -> job.servers.replica(replica).isHung = true;
                      case 1 -> job.servers.replica(replica).hasDied = true;
                      default -> {
                        kills[0]++;
                        job.workers.getLast().kill();
                      }
                    }
                  });
            }
          });
      assertThat(run.disk.answers)
          .as("seed %d", seed)
          .isBetween(600L, 600L + (long) kills[0] * UNSAVED);
    }
  }
}
