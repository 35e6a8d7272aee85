package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.Keep;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Failure;
import dev.plumbline.plan.RejectAllowance;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DispatcherTest {
  private static final EngineSettings SETTINGS = Invocation.SHAPE.example().runConfig().value();

  @Test
  void whateverHappensEachRecordIsOneRowOrOneRejectAndOnlyBadOnesAreRejected() {
    int finished = 0;
    for (int seed = 0; seed < 500; seed++) {
      Random chance = new Random(seed);
      int size = 1 + chance.nextInt(200);
      Set<Long> bad =
          chance.longs(chance.nextInt(4), 100, 100 + size).boxed().collect(Collectors.toSet());
      long allowed = chance.nextInt(4);
      long down = chance.nextInt(30_000);
      Map<Long, Integer> mishaps = new HashMap<>();
      SimulatedWorkers worker =
          worker(
              size,
              allowed,
              chance,
              (record, now) ->
                  now > down && now < down + 60_000
                      ? outage(record)
                      : bad.contains(record)
                          ? refusal(record, "too long")
                          : chance.nextInt(10) == 0
                              ? SimulatedWorkers.failure(record, RecordFailure.Cause.BUSY, "", true)
                              : chance.nextInt(5) == 0 && mishaps.merge(record, 1, Integer::sum) < 4
                                  ? SimulatedWorkers.failure(
                                      record, RecordFailure.Cause.BAD_ANSWER, "", false)
                                  : null);
      worker.deaths = seed % 2 * 0.001;
      worker.takesBatches = seed % 7 == 0;
      worker.count = 1 + seed % 3;

      if (worker.run() instanceof Order.Finish finish) {
        finished++;
        assertThat(worker.saved)
            .as("seed %d", seed)
            .hasSize(size - bad.size())
            .noneMatch(bad::contains);
        assertThat(finish.shortfall() == null).isEqualTo(bad.size() <= allowed);
        assertThat(finish.rejects())
            .extracting(Reject::record)
            .containsExactlyElementsOf(bad.size() <= allowed ? new TreeSet<>(bad) : Set.of());
        assertThat(worker.takesBatches || worker.mostOpen <= SimulatedWorkers.WINDOW).isTrue();
      } else {
        assertThat(worker.orders.getLast())
            .isEqualTo(new Order.Abort(Failure.Cause.WORKER, "the worker was killed"));
      }
    }
    assertThat(finished).isGreaterThan(350);
  }

  @Test
  void refusalGetsFourTriesAndEverySecondStartsOver() {
    SimulatedWorkers worker =
        worker(
            10,
            1,
            new Random(1),
            (record, _) -> record == 103 ? refusal(record, "too long") : null);
    assertThat(((Order.Finish) worker.run()).rejects())
        .containsExactly(new Reject(103, 103L, "answer", "refused", "too long", 4));
    assertThat(
            worker.orders.stream()
                .filter(Order.Retry.class::isInstance)
                .map(order -> ((Order.Retry) order).scope()))
        .containsExactly(Order.Scope.COLUMN, Order.Scope.RECORD, Order.Scope.COLUMN);
    assertThat(worker.dispatcher.remade())
        .containsExactly(new Account.Remade("answer", "refused", 3, "too long"));
  }

  @Test
  void failuresThatPassByChanceDoNotCostALargeShardAndDoNotRaiseTheTriesOfOthers() {
    Random chance = new Random(1);
    SimulatedWorkers worker =
        worker(
            20_000,
            1,
            chance,
            (record, _) ->
                record == 15_000
                    ? refusal(record, "too long")
                    : chance.nextBoolean() ? refusal(record, "not this time") : null);
    assertThat(((Order.Finish) worker.run()).rejects())
        .extracting(Reject::record)
        .containsExactly(15_000L);
    assertThat(worker.tries).containsEntry(15_000L, 4);
  }

  @Test
  void shortShardNamesItsRecordsAndTheKey() {
    SimulatedWorkers worker =
        worker(
            20,
            0,
            new Random(1),
            (record, _) -> record % 10 == 7 ? refusal(record, "too long") : null);
    assertThat(((Order.Finish) worker.run()).shortfall().message())
        .isEqualTo(
            "record 107 (seed row 107) and record 117 (seed row 117) keep failing, in the column `answer`: too long;"
                + " to leave such records out, set `invocation.max_rejected`");
  }

  @Test
  void shardInWhichEverythingFailsStopsEarly() {
    SimulatedWorkers worker =
        worker(1_000_000, 0, new Random(1), (record, _) -> refusal(record, "bad parameter"));
    assertThat(((Order.Finish) worker.run()).shortfall().message())
        .contains("the rest were not tried");
    assertThat(worker.tries).hasSizeLessThan(150);
  }

  @Test
  void longOutageEndsTheAttemptInTheServersWordsAndRejectsNothing() {
    SimulatedWorkers worker = worker(50, 50, new Random(1), (record, _) -> outage(record));
    assertThat(worker.run())
        .isEqualTo(
            new Order.Abort(
                Failure.Cause.WORKER,
                "a server has stopped answering, in the column `answer`: out of memory"));
    assertThat(worker.dispatcher.exhausted()).isZero();
  }

  @Test
  void newRecordsGoOutWhileASlowOneIsOpen() {
    Dispatcher dispatcher = surveyed(6, 1, false);
    assertThat(dispatcher.on(new Event.Ready(1), 0))
        .containsExactly(new Order.Make(1, List.of(0L, 1L, 2L, 3L)));
    assertThat(dispatcher.on(new Event.Made(1, List.of(3L)), 1))
        .containsExactly(new Order.Make(1, List.of(4L)));
  }

  @Test
  void builderThatTakesBatchesGetsWholeOnesInOneWorker() {
    assertThat(surveyed(40_000, 2, true).on(new Event.Ready(1), 0))
        .extracting(order -> ((Order.Make) order).records().size())
        .containsExactly(16_384, 16_384, 7232);
  }

  @Test
  void workerThatDiesCostsOnlyWhatItHasNotSaved() {
    Dispatcher dispatcher = surveyed(4, 2, false);
    dispatcher.on(new Event.Ready(1), 0);
    dispatcher.on(new Event.Ready(2), 0);
    dispatcher.on(new Event.Made(1, List.of(2L, 0L, 1L)), 1);
    dispatcher.on(
        new Event.Saved(1, List.of(new RecordRange(0, 1), new RecordRange(2, 3)), null), 2);

    assertThat(dispatcher.on(new Event.WorkerLost(1, "killed"), 3))
        .containsExactly(new Order.Start(3), new Order.Make(2, List.of(1L, 3L)));
    assertThat(dispatcher.on(new Event.Made(2, List.of(1L, 3L)), 4))
        .containsExactly(new Order.Save(2));
    assertThat(
            dispatcher.on(
                new Event.Saved(2, List.of(new RecordRange(1, 2), new RecordRange(3, 4)), null), 5))
        .containsExactly(new Order.Finish(2, List.of(), List.of(), Order.Outcome.NONE, null));
  }

  @Test
  void workersThatDieBeforeAnyRowIsSavedAreNotReplaced() {
    Dispatcher dispatcher = surveyed(4, 2, false);
    assertThat(dispatcher.on(new Event.WorkerLost(2, "killed"), 0)).isEmpty();
    assertThat(dispatcher.on(new Event.WorkerLost(1, "killed too"), 0))
        .containsExactly(new Order.Abort(Failure.Cause.WORKER, "killed too"));
  }

  @Test
  void shardInWhichEverythingFailsStopsWhateverItMayReject() {
    SimulatedWorkers worker =
        worker(1_000_000, 400_000, new Random(1), (record, _) -> refusal(record, "bad parameter"));

    assertThat(((Order.Finish) worker.run()).shortfall().message())
        .contains("bad parameter", "no record has passed")
        .doesNotContain("max_rejected");
    assertThat(worker.tries).hasSizeLessThan(50);
  }

  @Test
  void badStartOfASortedSeedDoesNotStopTheShard() {
    SimulatedWorkers worker =
        worker(
            2000,
            200,
            new Random(1),
            (record, _) -> record < 290 ? refusal(record, "too long") : null);

    assertThat(((Order.Finish) worker.run()).rejects()).hasSize(190);
  }

  @Test
  void cutAnswerGetsThreeTriesAndAnAllowanceOfItsOwn() {
    SimulatedWorkers worker =
        worker(40, 0, new Random(1), (record, _) -> record % 10 == 3 ? cut(record) : null);
    SimulatedWorkers oneMore =
        worker(40, 0, new Random(1), (record, _) -> record % 8 == 3 ? cut(record) : null);
    SimulatedWorkers refused =
        worker(40, 0, new Random(1), (record, _) -> record == 103 ? refusal(record, "no") : null);

    assertThat(((Order.Finish) worker.run()).rejects())
        .hasSize(4)
        .allMatch(each -> each.cause().equals("cut") && each.tries() == 3);
    assertThat(((Order.Finish) oneMore.run()).shortfall().message()).contains("cut at 512");
    assertThat(((Order.Finish) refused.run()).shortfall()).isNotNull();
  }

  @Test
  void manyCutAnswersStopTheShardEvenIfRetriesWouldPass() {
    Random chance = new Random(1);
    SimulatedWorkers many =
        worker(10_000, 0, chance, (record, _) -> chance.nextInt(5) == 0 ? cut(record) : null);
    SimulatedWorkers few =
        worker(10_000, 0, chance, (record, _) -> chance.nextInt(20) == 0 ? cut(record) : null);

    assertThat(((Order.Finish) many.run()).shortfall().message())
        .contains("over a tenth", "cut at 512");
    assertThat(many.tries).hasSizeLessThan(320);
    assertThat(((Order.Finish) few.run()).shortfall()).isNull();
  }

  @Test
  void recordThatIsToldToWaitWhileOthersPassIsRejectedOnlyIfItAlsoFailsAlone() {
    SimulatedWorkers[] worker = new SimulatedWorkers[1];
    worker[0] =
        worker(
            5000,
            1,
            new Random(1),
            (record, _) ->
                record == 107 || (record == 108 && worker[0].saved.size() < 4998)
                    ? SimulatedWorkers.failure(record, RecordFailure.Cause.BUSY, "too large", false)
                    : null);

    assertThat(((Order.Finish) worker[0].run()).rejects())
        .containsExactly(new Reject(107, 107L, "answer", "refused", "too large", 8));
    assertThat(worker[0].tries.get(108L)).isGreaterThan(8);
  }

  @Test
  void serviceThatHasNeverWorkedEndsTheAttemptWithinAMinute() {
    long[] latest = new long[1];
    SimulatedWorkers worker =
        worker(
            50,
            50,
            new Random(1),
            (record, now) -> {
              latest[0] = now;
              return new RecordFailure(
                  record,
                  null,
                  "answer",
                  RecordFailure.Cause.REFUSED,
                  "key expired",
                  RecordFailure.Blame.SETUP,
                  false);
            });

    assertThat(worker.run())
        .isEqualTo(
            new Order.Abort(
                Failure.Cause.SERVICE,
                "every request has failed, in the column `answer`: key expired"));
    assertThat(latest[0]).isLessThan(60_000);
  }

  private static RecordFailure cut(long record) {
    return SimulatedWorkers.failure(record, RecordFailure.Cause.CUT, "cut at 512", false);
  }

  private static Dispatcher surveyed(int size, int workers, boolean takesBatches) {
    RecordRange records = new RecordRange(0, size);
    Dispatcher dispatcher =
        new Dispatcher(
            new Workload(
                records,
                new RejectAllowance(0, 0),
                List.of(),
                true,
                SETTINGS,
                Workload.Keeping.withoutTarget(Keep.ALL, records)));
    dispatcher.on(new Event.Capacity(4, workers), 0);
    dispatcher.on(SimulatedWorkers.survey(List.of(records), takesBatches), 0);
    return dispatcher;
  }

  private static SimulatedWorkers worker(
      int size, long allowed, Random chance, SimulatedWorkers.Model model) {
    return new SimulatedWorkers(
        new Workload(
            new RecordRange(100, 100L + size),
            new RejectAllowance(allowed, Math.ceilDiv(size, 10)),
            List.of(),
            true,
            SETTINGS,
            Workload.Keeping.withoutTarget(Keep.ALL, new RecordRange(100, 100L + size))),
        chance,
        model);
  }

  private static RecordFailure refusal(long record, String message) {
    return SimulatedWorkers.failure(record, RecordFailure.Cause.REFUSED, message, false);
  }

  private static RecordFailure outage(long record) {
    return SimulatedWorkers.failure(
        record, RecordFailure.Cause.SERVER_ERROR, "out of memory", true);
  }
}
