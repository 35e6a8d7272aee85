package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.RunId;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.StageProgress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code -Dschedules=N} plays more, and {@code -Dseed=N} starts from that one. */
class StagesSimulationTest {
  @Test
  void noStageIsMadeTwiceOrSkipped() {
    long first = Long.getLong("seed", 0);
    for (long seed = first; seed < first + Long.getLong("schedules", 100); seed++) {
      try {
        assertEachStageIsMadeOnce(new StagesSimulation(new World(seed, null, false)));
      } catch (AssertionError | RuntimeException | RunnerException failure) {
        throw new AssertionError(
            "replay it with -Dseed=" + seed + " -Dschedules=1: " + failure.getMessage(), failure);
      }
    }
  }

  @Test
  void aKillAtAnyOneWriteLosesNoStage() throws RunnerException {
    StagesSimulation calm = new StagesSimulation(new World(0, null, true));
    assertEachStageIsMadeOnce(calm);
    assertThat(calm.wereWatched)
        .as("a watcher waits while the next stage is planned")
        .containsExactly(true, true);
    assertThat(calm.world.writes).isGreaterThan(100);
    for (long write = 1; write <= calm.world.writes; write++) {
      World world = new World(0, null, true);
      world.fatalWrite = write;
      assertEachStageIsMadeOnce(new StagesSimulation(world));
    }
  }

  private static void assertEachStageIsMadeOnce(StagesSimulation simulation)
      throws RunnerException {
    StageProgress end = simulation.play();
    assertThat(end.runs())
        .as("only the journal's runs get jobs, in its order")
        .startsWith(simulation.worked.toArray(RunId[]::new));
    assertThat(end.runs())
        .extracting(run -> run.text().charAt("stage".length()))
        .isEqualTo(List.of('0', '1', '2').subList(0, end.runs().size()));
    if (!simulation.isCancelled) {
      assertThat(end.state()).isEqualTo(RunState.SUCCEEDED);
      assertThat(simulation.worked).hasSize(StagesSimulation.STAGES);
    }
  }
}
