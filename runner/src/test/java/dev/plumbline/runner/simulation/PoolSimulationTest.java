package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.journal.Failure;
import dev.plumbline.runner.system.RunnerException;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The real loop of a job whose models share a pool of eight GPUs. */
class PoolSimulationTest {
  private static final SimulatedJobs.Model LARGE_WRITER =
      new SimulatedJobs.Model("writer", 8, 4000);
  private static final SimulatedJobs.Model LARGE_JUDGE = new SimulatedJobs.Model("judge", 8, 2000);
  private static final List<SimulatedJobs.Model> TURNS =
      List.of(LARGE_WRITER, LARGE_JUDGE, LARGE_WRITER);
  private static final int RECORDS = 1500;

  /** The answers of a minute, from the quicker model. */
  private static final long ONE_MINUTE =
      SimulatedServers.SLOTS * 60_000 / LARGE_JUDGE.answerMillis();

  @Test
  void anyModelsAndSizesUseMostOfThePoolAndAskOnce() throws RunnerException {
    for (int seed = 0; seed < 10; seed++) {
      Random chance = new Random(7919L * seed);
      List<SimulatedJobs.Model> models =
          Stream.of("writer", "judge", "editor")
              .limit(2 + seed % 2)
              .map(alias ->
                  new SimulatedJobs.Model(alias, 1 << chance.nextInt(4), 4000 << chance.nextInt(4)))
              .toList();
      List<SimulatedJobs.Model> columns =
          seed % 3 == 0
              ? Stream.concat(models.stream(), Stream.of(models.getFirst())).toList()
              : models;
      int records = (int) (1500 / secondsOfThePool(columns));
      SimulatedJobs run = new SimulatedJobs(seed, records, 120, columns);
      assertThat(run.play(_ -> {})).isEmpty();
      assertThat(run.disk.answers).isEqualTo((long) records * columns.size());
      assertThat(1500.0 / run.jobs.getFirst().seconds()).as("%s", columns).isGreaterThan(0.75);
    }
  }

  /** For one record, if all its GPUs are full. */
  private static double secondsOfThePool(List<SimulatedJobs.Model> columns) {
    return columns.stream()
        .mapToDouble(
            model -> model.answerMillis() / 1000.0 / SimulatedServers.SLOTS * model.gpus() / 8)
        .sum();
  }

  @Test
  void modelsThatDoNotFitTogetherTakeFewLongTurns() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 120, TURNS);
    assertThat(run.play(_ -> {})).isEmpty();
    assertThat(run.disk.answers).isEqualTo(3 * RECORDS);
    assertThat(run.jobs.getFirst().servers.started)
        .extracting(server -> server.alias)
        .startsWith("writer", "judge", "writer")
        .hasSizeLessThanOrEqualTo(7);
  }

  @Test
  void faultAtAnyTimeOfATurnOrAMoveCostsLessThanAMinuteOfAnswers() throws RunnerException {
    for (int second = 380; second < 700; second += 27) {
      int at = second;
      SimulatedJobs run = new SimulatedJobs(at, 900, 120, TURNS);
      boolean endsTheJob = at % 2 == 0;
      List<Failure.Cause> causes =
          run.play(job -> {
            if (run.jobs.size() == 1) {
              job.at(
                  at,
                  () -> {
                    job.workers.getLast().kill();
                    job.servers.started.getLast().hasDied = endsTheJob;
                  });
            }
          });
      assertThat(causes).as("at second %d", at).hasSizeLessThanOrEqualTo(endsTheJob ? 1 : 0);
      assertThat(run.disk.answers).as("at second %d", at).isBetween(3 * 900L, 3 * 900 + ONE_MINUTE);
    }
  }

  @Test
  void jobsThatAreShorterThanATurnStillFinishTheRun() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 8, TURNS);
    assertThat(run.play(_ -> {})).containsOnly(Failure.Cause.TIME_LIMIT);
    assertThat(run.disk.answers).isEqualTo(3 * RECORDS);
  }

  @Test
  void hungReplicaIsStartedAgainInItsOwnTurn() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, RECORDS, 120, TURNS);
    assertThat(run.play(job -> job.at(100, () -> job.servers.replica(0).isHung = true))).isEmpty();
    assertThat(run.jobs.getFirst().servers.started)
        .extracting(server -> server.alias)
        .startsWith("writer", "writer", "judge");
    assertThat(run.disk.answers).isEqualTo(3 * RECORDS);
  }

  @Test
  void attemptsThatSaveOnlyColumnsDoNotUseUpTheRetries() throws RunnerException {
    SimulatedJobs run = new SimulatedJobs(0, 6000, 3, TURNS);
    assertThat(run.play(_ -> {})).hasSizeGreaterThan(10).containsOnly(Failure.Cause.TIME_LIMIT);
  }
}
