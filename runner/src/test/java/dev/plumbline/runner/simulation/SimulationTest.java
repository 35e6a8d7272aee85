package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.system.RunnerException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * {@code -Dschedules=N} plays more, {@code -Dseed=N} starts from that one, and {@code -Dshards=N}
 * sizes the large run.
 */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("seed", 0);

  @Test
  void everyScheduleEndsWithOneWinnerOrAReasonForEachShard() {
    Map<RunState, Integer> endings = new EnumMap<>(RunState.class);
    for (long seed = FIRST_SEED; seed < FIRST_SEED + Long.getLong("schedules", 400); seed++) {
      try {
        endings.merge(new Simulation(seed, null).play(), 1, Integer::sum);
      } catch (AssertionError | RuntimeException | RunnerException failure) {
        throw new AssertionError(
            "replay it with -Dseed=" + seed + " -Dschedules=1: " + failure.getMessage(), failure);
      }
    }
    System.out.println("simulation: " + endings);
  }

  @Test
  void watchersThatFillTheQueueMakeRoomForTheRun() throws RunnerException {
    // In this schedule, four of them run at once under a submit limit of four.
    assertThat(new Simulation(97_842, null).play()).isEqualTo(RunState.SUCCEEDED);
  }

  @Test
  void seedReplaysExactly() throws RunnerException {
    for (long seed = 0; seed < 20; seed++) {
      Simulation one = new Simulation(seed, null);
      Simulation other = new Simulation(seed, null);
      assertThat(List.of(one.play(), one.store.operations, one.world.seconds))
          .isEqualTo(List.of(other.play(), other.store.operations, other.world.seconds));
    }
  }

  @ParameterizedTest
  @EnumSource
  void someScheduleFailsWithout(Safeguard safeguard) {
    assertThat(
            LongStream.range(0, 5000)
                .anyMatch(seed ->
                    catchThrowable(() -> new Simulation(seed, safeguard).play())
                        instanceof AssertionError))
        .isTrue();
  }

  @Test
  void lookingAtARunCostsAFixedNumberOfFileOperationsForEachShard() throws RunnerException {
    int shards = Integer.getInteger("shards", 2000);
    long start = System.nanoTime();
    Simulation large = new Simulation(shards);
    assertThat(large.play()).isEqualTo(RunState.SUCCEEDED);

    long before = large.store.operations;
    large.look();
    assertThat(large.store.operations - before).isLessThan(shards * 11L / 10);
    System.out.printf(
        "simulation: %d shards, %d file operations, %d s%n",
        shards, before, (System.nanoTime() - start) / 1_000_000_000);
  }
}
