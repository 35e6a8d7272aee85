package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.config.Invocation;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.journal.Account;
import dev.plumbline.state.RejectManifest;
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
      SimulatedWorker worker =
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
                              ? SimulatedWorker.failure(record, RecordFailure.Cause.BUSY, "", false)
                              : chance.nextInt(5) == 0 && mishaps.merge(record, 1, Integer::sum) < 4
                                  ? SimulatedWorker.failure(
                                      record, RecordFailure.Cause.BAD_ANSWER, "", false)
                                  : null);
      worker.deaths = seed % 2 * 0.001;
      worker.takesBatches = seed % 7 == 0;

      if (worker.run() instanceof Order.Finish finish) {
        finished++;
        assertThat(worker.saved)
            .as("seed %d", seed)
            .hasSize(size - bad.size())
            .noneMatch(bad::contains);
        assertThat(finish.shortfall() == null).isEqualTo(bad.size() <= allowed);
        assertThat(finish.rejects())
            .extracting(RejectManifest.Reject::record)
            .containsExactlyElementsOf(bad.size() <= allowed ? new TreeSet<>(bad) : Set.of());
        assertThat(worker.takesBatches || worker.mostOpen <= 16).isTrue();
      } else {
        assertThat(worker.orders.getLast()).isEqualTo(new Order.Abort("the worker was killed"));
      }
    }
    assertThat(finished).isGreaterThan(350);
  }

  @Test
  void refusalGetsFourTriesAndEverySecondStartsOver() {
    SimulatedWorker worker =
        worker(
            10,
            1,
            new Random(1),
            (record, _) -> record == 103 ? refusal(record, "too long") : null);
    assertThat(((Order.Finish) worker.run()).rejects())
        .containsExactly(new RejectManifest.Reject(103, 103L, "answer", "refused", "too long", 4));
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
    SimulatedWorker worker =
        worker(
            20_000,
            1,
            chance,
            (record, _) ->
                record == 15_000
                    ? refusal(record, "too long")
                    : chance.nextBoolean() ? refusal(record, "not this time") : null);
    assertThat(((Order.Finish) worker.run()).rejects())
        .extracting(RejectManifest.Reject::record)
        .containsExactly(15_000L);
    assertThat(worker.tries).containsEntry(15_000L, 4);
  }

  @Test
  void shortShardNamesItsRecordsAndTheKey() {
    SimulatedWorker worker =
        worker(
            20,
            0,
            new Random(1),
            (record, _) -> record % 10 == 7 ? refusal(record, "too long") : null);
    assertThat(((Order.Finish) worker.run()).shortfall())
        .isEqualTo(
            "record 107 (seed row 107) and record 117 (seed row 117) keep failing, in the column `answer`: too long;"
                + " to leave such records out, set `invocation.max_rejected`");
  }

  @Test
  void shardInWhichEverythingFailsStopsEarly() {
    SimulatedWorker worker =
        worker(1_000_000, 0, new Random(1), (record, _) -> refusal(record, "bad parameter"));
    assertThat(((Order.Finish) worker.run()).shortfall()).contains("the rest were not tried");
    assertThat(worker.tries).hasSizeLessThan(150);
  }

  @Test
  void longOutageEndsTheAttemptInTheServersWordsAndRejectsNothing() {
    SimulatedWorker worker = worker(50, 50, new Random(1), (record, _) -> outage(record));
    assertThat(worker.run())
        .isEqualTo(
            new Order.Abort(
                "a server has stopped answering, in the column `answer`: out of memory"));
    assertThat(worker.dispatcher.exhausted()).isZero();
  }

  @Test
  void newRecordsGoOutWhileASlowOneIsOpen() {
    Dispatcher dispatcher = new Dispatcher(new Workload(new RecordRange(0, 6), 0, 4, SETTINGS));
    assertThat(dispatcher.on(new Event.Ready(List.of(new RecordRange(0, 6)), false), 0))
        .containsExactly(new Order.Make(List.of(0L, 1L, 2L, 3L)));
    assertThat(dispatcher.on(new Event.Made(List.of(3L)), 1))
        .containsExactly(new Order.Make(List.of(4L)));
  }

  @Test
  void builderThatTakesBatchesGetsWholeOnes() {
    Dispatcher dispatcher =
        new Dispatcher(new Workload(new RecordRange(0, 40_000), 0, 4, SETTINGS));
    assertThat(dispatcher.on(new Event.Ready(List.of(new RecordRange(0, 40_000)), true), 0))
        .extracting(order -> ((Order.Make) order).records().size())
        .containsExactly(16_384, 16_384, 7232);
  }

  private static SimulatedWorker worker(
      int size, long allowed, Random chance, SimulatedWorker.Model model) {
    return new SimulatedWorker(
        new Workload(new RecordRange(100, 100L + size), allowed, 16, SETTINGS), chance, model);
  }

  private static RecordFailure refusal(long record, String message) {
    return SimulatedWorker.failure(record, RecordFailure.Cause.REFUSED, message, false);
  }

  private static RecordFailure outage(long record) {
    return SimulatedWorker.failure(record, RecordFailure.Cause.SERVER_ERROR, "out of memory", true);
  }
}
