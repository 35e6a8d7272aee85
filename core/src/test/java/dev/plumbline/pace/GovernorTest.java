package dev.plumbline.pace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.journal.ModelTime;
import dev.plumbline.journal.ModelTime.Cause;
import dev.plumbline.journal.ModelTime.Limit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GovernorTest {
  private static final Bounds WRITER = new Bounds("writer", true, 4096, 1, 128);
  private static final Bounds JUDGE = new Bounds("judge", true, 4096, 1, 128);
  private static final ServerLoad FULL = new ServerLoad(64, 16, 0.9, CacheCounts.NONE);
  private static final ServerLoad NEARLY_EMPTY = new ServerLoad(4, 0, 0.05, CacheCounts.NONE);

  private Governor.Records records = new Governor.Records(0, 8, 1_000_000, true, false);

  @Test
  void idleJudgeIsLimitedByItsFullWriter() {
    Governor governor = new Governor(List.of(WRITER, JUDGE), OptionalInt.empty(), 8, true);
    Governor.Decision last =
        run(
            governor,
            0.9,
            Map.of("writer", traffic(80, 80), "judge", traffic(4, 0)),
            Map.of("writer", FULL, "judge", NEARLY_EMPTY));

    assertThat(limits(governor))
        .containsExactly(new Cause(Limit.SERVER, null), new Cause(Limit.ALIAS, "writer"));
    assertThat(governor.times()).extracting(ModelTime::busyMillis).containsExactly(9910L, 500L);
    assertThat(last.workers()).as("another worker would not help").isEqualTo(1);
  }

  @Test
  void busyWorkerGetsHelpWithinTheCpus() {
    Governor governor = new Governor(List.of(WRITER), OptionalInt.empty(), 2, true);
    assertThat(
            run(governor, 1, Map.of("writer", traffic(16, 16)), Map.of("writer", NEARLY_EMPTY))
                .workers())
        .isEqualTo(2);
    assertThat(limits(governor)).containsExactly(new Cause(Limit.CLIENT, null));
  }

  @Test
  void aliasThatAllowsNoMoreWorkersIsNamed() {
    Governor governor =
        new Governor(
            List.of(WRITER, new Bounds("judge", false, 1, 0, 0)), OptionalInt.empty(), 8, true);
    assertThat(
            run(
                    governor,
                    1,
                    Map.of("writer", traffic(16, 16), "judge", traffic(0, 0)),
                    Map.of("writer", NEARLY_EMPTY))
                .workers())
        .isEqualTo(1);
    assertThat(limits(governor)).containsOnly(new Cause(Limit.CLIENT, "judge"));
  }

  @Test
  void briefQueueDoesNotMakeAServerLookFull() {
    Governor governor =
        new Governor(List.of(new Bounds("writer", false, 4, 1, 128)), OptionalInt.empty(), 8, true);
    governor.step(records, Map.of("writer", new ServerLoad(3, 1, 0.05, CacheCounts.NONE)), 100);
    run(governor, 0.1, Map.of("writer", traffic(4, 12)), Map.of("writer", NEARLY_EMPTY));
    assertThat(governor.times().getFirst().busyMillis()).isEqualTo(505);
  }

  @Test
  void lowSettingIsNamed() {
    Governor governor =
        new Governor(List.of(new Bounds("writer", false, 4, 1, 128)), OptionalInt.empty(), 8, true);
    run(governor, 0.1, Map.of("writer", traffic(4, 12)), Map.of("writer", NEARLY_EMPTY));
    assertThat(limits(governor)).containsExactly(new Cause(Limit.CONCURRENCY, null));
  }

  @Test
  void capOnRecordsAppliesOnlyIfItIsSetAndIsThenNamed() {
    List<Bounds> many = List.of(new Bounds("writer", false, 3000, 1, 128));
    Map<String, Traffic> traffic = Map.of("writer", traffic(8, 0));
    assertThat(
            run(new Governor(many, OptionalInt.empty(), 8, true), 0.1, traffic, Map.of()).window())
        .isEqualTo(6000);

    Governor capped = new Governor(many, OptionalInt.of(8), 8, true);
    assertThat(run(capped, 0.1, traffic, Map.of()).window()).isEqualTo(8);
    assertThat(limits(capped)).containsExactly(new Cause(Limit.MAX_IN_FLIGHT_TASKS, null));
  }

  @Test
  void recordsInASlowValidatorDoNotTakeTheModelsPlaces() {
    records = new Governor.Records(0, 204, 1_000_000, true, false);
    Governor governor = new Governor(List.of(WRITER), OptionalInt.empty(), 8, true);
    assertThat(
            run(governor, 0.1, Map.of("writer", traffic(4, 0)), Map.of("writer", NEARLY_EMPTY))
                .window())
        .isEqualTo(2 * WRITER.first() + 200);
    assertThat(limits(governor)).containsExactly(new Cause(Limit.OTHER_STEPS, null));
  }

  @Test
  void sharesNeverAddUpToMoreThanTheLimitAndReachIt() {
    for (int seed = 0; seed < 200; seed++) {
      Random chance = new Random(seed);
      int limit = 4 + chance.nextInt(300);
      List<Long> shares = new ArrayList<>(List.of((long) limit, 0L, 0L, 0L));
      for (int round = 0; round < 10; round++) {
        List<Long> demands = chance.longs(4, 0, 500).boxed().toList();
        for (int turn = 0; turn < 2; turn++) {
          List<Long> before = shares;
          shares =
              Shares.of(
                  limit,
                  IntStream.range(0, 4)
                      .mapToObj(each -> new Shares.Claim(demands.get(each), before.get(each)))
                      .toList());
          long mayBeOpen = 0;
          for (int each = 0; each < 4; each++) {
            mayBeOpen += Math.max(before.get(each), shares.get(each));
          }
          assertThat(mayBeOpen).as("seed %d", seed).isLessThanOrEqualTo(limit);
        }
        assertThat(shares).doesNotContain(0L);
        assertThat(shares.stream().mapToLong(share -> share).sum()).isEqualTo(limit);
      }
    }
  }

  /** Ten seconds in which one worker reports the same, and makes 50 rows a second. */
  private Governor.Decision run(
      Governor governor, double cpu, Map<String, Traffic> traffic, Map<String, ServerLoad> loads) {
    Governor.Decision last = null;
    for (int tick = 0; tick < 100; tick++) {
      governor.report(1, new Governor.Report(Math.round(100 * cpu), 0, 0, traffic, Map.of()));
      last =
          governor.step(
              new Governor.Records(5L * tick, records.open(), records.unstarted(), true, false),
              loads,
              100);
    }
    return last;
  }

  private static Traffic traffic(long open, long held) {
    return new Traffic(open, held, 0, 0, 0, 0, 0);
  }

  private static List<Cause> limits(Governor governor) {
    return governor.times().stream()
        .map(time ->
            Collections.max(time.limits(), Comparator.comparingLong(ModelTime.Limited::millis))
                .cause())
        .toList();
  }
}
