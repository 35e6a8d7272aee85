package dev.plumbline.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplicasTest {
  private static final Replicas.Reading PASSES =
      new Replicas.Reading(4, 1, 0, 1, 0, 0, 500, true, true);
  private static final Replicas.Reading BAD_ANSWER =
      new Replicas.Reading(4, 1, 0, 0, 1, 0, 500, true, true);
  private static final Replicas.Reading SILENT =
      new Replicas.Reading(4, 0, 0, 0, 0, 0, 500, true, false);

  private final List<Long> tests = new ArrayList<>();
  private final List<Integer> sick = new ArrayList<>();

  @Test
  void replicaThatFailsWhatItsPeerPassesIsSick() {
    run(
        2,
        100,
        true,
        (replica, _) ->
            replica == 0 ? PASSES : new Replicas.Reading(0, 0, 1, 0, 0, 1, 0, true, false));

    assertThat(sick).containsExactly(1);
  }

  @Test
  void replicaWithFarMoreBadAnswersIsSick() {
    Random chance = new Random(1);
    run(
        4,
        1000,
        true,
        (replica, _) -> chance.nextInt(100) < (replica == 2 ? 60 : 5) ? BAD_ANSWER : PASSES);

    assertThat(sick).containsExactly(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 30, 60, 100})
  void badAnswersThatAllReplicasGiveBlameNone(int percent) {
    Random chance = new Random(percent);
    run(
        4,
        50_000,
        true,
        (_, second) -> chance.nextInt(100) < percent || second % 5000 > 4900 ? BAD_ANSWER : PASSES);

    assertThat(sick).isEmpty();
  }

  @Test
  void repeatedAnswersThatAreReportedLateBlameNone() {
    Replicas.Reading answered = new Replicas.Reading(200, 200, 0, 0, 0, 0, 500, true, true);
    Replicas.Reading checked = new Replicas.Reading(200, 0, 0, 20, 180, 0, 500, true, true);
    run(
        2,
        1000,
        true,
        (replica, second) -> (replica + second / 3) % 2 == 0 && second > 9 ? answered : checked);

    assertThat(sick).isEmpty();
  }

  @Test
  void onlyReplicaWithoutMetricsMayQueueTheTestBehindALongAnswer() {
    run(1, 399, false, (_, _) -> new Replicas.Reading(1, 0, 0, 0, 0, 0, 500, false, false));
    run(1, 399, false, (_, _) -> new Replicas.Reading(1, 0, 3, 0, 0, 0, 500, false, false));

    assertThat(sick).isEmpty();
  }

  @Test
  void hungReplicaIsTestedAndThenTakenOut() {
    run(2, 120, false, (replica, _) -> replica == 0 ? PASSES : SILENT);

    assertThat(tests).containsExactly(30L);
    assertThat(sick).containsExactly(1);
  }

  @Test
  void onlyReplicaIsTakenOutIfItRefusesEvenTheTest() {
    run(1, 120, false, (_, _) -> new Replicas.Reading(0, 0, 9, 0, 0, 0, 500, true, false));

    assertThat(sick).containsExactly(0);
  }

  @Test
  void longAnswerIsLeftAloneOnAServerThatMakesTokensOrAnswersTheTest() {
    run(1, 3600, false, (_, _) -> new Replicas.Reading(1, 0, 0, 0, 0, 0, 500, true, true));
    assertThat(tests).isEmpty();

    run(1, 3600, true, (_, _) -> SILENT);
    assertThat(tests).isNotEmpty();
    assertThat(sick).isEmpty();
  }

  @Test
  void idleReplicaIsNotTested() {
    run(1, 3600, false, (_, _) -> new Replicas.Reading(0, 0, 0, 0, 0, 0, 500, true, false));

    assertThat(tests).isEmpty();
  }

  private void run(
      int count,
      int seconds,
      boolean passesTests,
      BiFunction<Integer, Long, Replicas.Reading> reading) {
    Replicas replicas = new Replicas();
    IntStream.range(0, count).forEach(replica -> replicas.add(replica, 0));
    for (long second = 1; second <= seconds; second++) {
      long now = second;
      for (Replicas.Verdict verdict :
          replicas.step(
              IntStream.range(0, count).mapToObj(replica -> reading.apply(replica, now)).toList(),
              now * 1000)) {
        switch (verdict) {
          case Replicas.Verdict.Sick each -> sick.add(each.replica());
          case Replicas.Verdict.Test test -> {
            tests.add(now);
            replicas
                .tested(test.replica(), passesTests, now * 1000)
                .ifPresent(each -> sick.add(each.replica()));
          }
        }
      }
    }
  }
}
