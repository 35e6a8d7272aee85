package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RuleNeeds;
import dev.plumbline.dispatch.Verdict;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.joins.ShardAccount;
import dev.plumbline.journal.Failure;
import dev.plumbline.keep.Choice;
import dev.plumbline.keep.Texts;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.RejectAllowance;
import dev.plumbline.plan.ResolvedPlan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The dispatcher and the merge's choice, under the rules of {@code keep}. */
class KeepTest {
  private static final List<String> SQL =
      List.of("ask", "schema", "query", "j0", "j1", "j2", "j3", "j4");

  /** A chain of three, and five judges that each pass 80%. The cheapest is listed last. */
  private static final class Sql implements SimulatedShard.Model {
    static final String RULES = "where: ['{{ a }}', '{{ b }}', '{{ c }}', '{{ d }}', '{{ e }}']";

    @Override
    public List<String> columns() {
      return SQL;
    }

    @Override
    public List<RuleNeeds> rules() {
      return IntStream.range(0, 5)
          .mapToObj(i ->
              new RuleNeeds(
                  "where[" + i + "]",
                  Stream.concat(SQL.stream().limit(Math.min(3, 5 - i)), Stream.of("j" + i))
                      .toList(),
                  List.of()))
          .toList();
    }

    @Override
    public boolean passes(long record, String rule, int attempt) {
      return draw(record, rule, attempt) < 0.8;
    }

    @Override
    public long tokens(long record, String column) {
      return (column.equals("schema") ? 4 : 1) * SimulatedShard.Model.super.tokens(record, column);
    }
  }

  /**
   * A question, an answer that one rule judges, and a column that no rule needs. Long answers pass.
   */
  record Questions(double share, int texts) implements SimulatedShard.Model {
    @Override
    public List<String> columns() {
      return List.of("question", "answer", "extra");
    }

    @Override
    public List<RuleNeeds> rules() {
      RuleNeeds where =
          new RuleNeeds("where[0]", List.of("question", "answer"), List.of("answer", "extra"));
      return texts == 0
          ? List.of(where)
          : List.of(where, new RuleNeeds(Verdict.UNIQUE, List.of("question"), List.of()));
    }

    @Override
    public boolean passes(long record, String rule, int attempt) {
      return draw(record, rule, attempt) < share;
    }

    /** Each text is like the next one of its family, and unlike the one after that. */
    @Override
    public String text(long record) {
      int number = (int) (draw(record, "text", 0) * texts);
      return IntStream.range(4 * (number % 3), 4 * (number % 3) + 50)
          .mapToObj(word -> number / 3 + "w" + word)
          .collect(Collectors.joining(" "));
    }

    @Override
    public long tokens(long record, String column) {
      return 100 + (long) (5000 * Math.pow(1 - draw(record, "where[0]", 0), 4));
    }

    /** By the definition, and without any short cut. */
    List<Long> kept(LongStream records) {
      Set<Integer> seen = new HashSet<>();
      return records
          .filter(record -> passes(record, "where[0]", 0))
          .filter(record -> {
            int number = (int) (draw(record, "text", 0) * texts);
            boolean isNew =
                IntStream.of(number - 1, number, number + 1)
                    .noneMatch(
                        other -> other >= 0 && other / 3 == number / 3 && seen.contains(other));
            seen.add(number);
            return isNew || texts == 0;
          })
          .boxed()
          .toList();
    }
  }

  private static double draw(long record, String what, int attempt) {
    return new SplittableRandom(Objects.hash(record * 1_000_003, what) + ((long) attempt << 40))
        .nextDouble();
  }

  /** The shards of a run, made until the merge's choice is complete. */
  private static final class Trial {
    final ResolvedPlan plan;
    final List<SimulatedShard> shards = new ArrayList<>();
    final Map<Integer, ShardAccount> accounts = new TreeMap<>();
    Failure failure;
    Choice choice;
    int rounds;

    Trial(
        SimulatedShard.Model model,
        long records,
        int count,
        String keep,
        Consumer<SimulatedShard> setUp) {
      plan =
          Simulation.compile(
                  """
                  {schema_version: 1, name: run, builder: {inline: {columns: [{name: id, column_type: sampler}]}},
                   invocation: {num_records: %d, dataset_name: rows}, array_tasks: {count: %d}, keep: {%s}}
                  """
                      .formatted(records, count, keep),
                  "{")
              .plan();
      Map<Integer, OptionalLong> targets = new TreeMap<>();
      for (PlannedShard shard : plan.shards()) {
        shards.add(new SimulatedShard(model, new Random(shard.shardIndex())));
        setUp.accept(shards.getLast());
        targets.put(shard.shardIndex(), plan.targetOf(shard));
      }
      for (; !targets.isEmpty() && failure == null; rounds++) {
        targets.forEach(this::make);
        Texts texts = Texts.inMemory();
        accounts
            .values()
            .forEach(account ->
                Ranges.records(Choice.compared(plan, account))
                    .forEach(record -> texts.put(record, List.of(model.text(record)))));
        choice = new Choice(plan, List.copyOf(accounts.values()), texts);
        targets.clear();
        choice.topUps().forEach((shard, rows) -> targets.put(shard, OptionalLong.of(rows)));
      }
    }

    private void make(int index, OptionalLong target) {
      PlannedShard shard = plan.shards().get(index);
      Order.Finish finish =
          (Order.Finish) shards.get(index).run(Workload.of(plan, shard.recordRange(), target));
      failure = finish.shortfall() != null ? finish.shortfall() : failure;
      Order.Outcome outcome = finish.outcome();
      List<RecordRange> rows =
          Ranges.minus(
              List.of(shard.recordRange()),
              Ranges.unionOf(Stream.of(finish.missing(), outcome.leftOut())));
      assertThat(shards.get(index).rows.containsAll(Ranges.records(rows).boxed().toList()))
          .as("each row is saved")
          .isTrue();
      accounts.put(
          index,
          new ShardAccount(
              shard, rows, outcome.filtered(), outcome.notNeeded(), outcome.duplicates()));
    }

    List<Long> rows() {
      return Ranges.records(
              Ranges.minus(
                  Ranges.unionOf(accounts.values().stream().map(ShardAccount::rows)),
                  choice.selection().removed()))
          .boxed()
          .toList();
    }

    long requests(String column) {
      return shards.stream().mapToLong(shard -> shard.requests.getOrDefault(column, 0L)).sum();
    }
  }

  @Test
  void aRecordStopsAtItsFirstFailedRuleAndTheCheapestGoesFirst() {
    Trial trial = new Trial(new Sql(), 5000, 1, Sql.RULES, _ -> {});

    assertThat(trial.requests("j4")).isGreaterThan(4950);
    assertThat(trial.requests("schema")).isCloseTo(4000, within(100L));
    assertThat(trial.requests("query")).isCloseTo(3200, within(100L));
    assertThat(trial.rows()).hasSizeBetween(1550, 1730);
  }

  @ParameterizedTest
  @ValueSource(ints = {64, 512, 4096})
  void aTargetCostsUnderFivePercentMoreThanItNeeds(int window) {
    Trial trial =
        new Trial(
            new Sql(), 100_000, 8, Sql.RULES + ", rows: 10000", shard -> shard.window = window);
    List<Long> rows = trial.rows();
    long needed =
        trial.plan.shards().stream()
            .map(PlannedShard::recordRange)
            .mapToLong(range ->
                rows.stream()
                        .filter(row -> row < range.endIndexExclusive())
                        .mapToLong(row -> row)
                        .max()
                        .orElseThrow()
                    + 1
                    - range.startIndex())
            .sum();

    assertThat(rows).hasSize(10_000);
    assertThat(trial.rounds).isOne();
    assertThat(trial.requests("ask")).isBetween(needed, needed * 105 / 100);
  }

  @Test
  void eachShardGivesTheFirstThatPassThoughShortAnswersFinishFirst() {
    Questions model = new Questions(0.5, 0);
    Trial trial =
        new Trial(
            model,
            3000,
            3,
            "where: '{{ a }}', rows: 300",
            shard -> {
              shard.window = 500;
              shard.workers = 3;
              shard.deaths = 0.01;
            });

    assertThat(trial.rows())
        .isEqualTo(
            Stream.of(0, 1000, 2000)
                .flatMap(
                    start -> model.kept(LongStream.range(start, start + 1000)).stream().limit(100))
                .toList());
  }

  @Test
  void triesStopAtTheFirstThatPassesAndRemakeOnlyWhatIsBehindTheRule() {
    Trial trial = new Trial(new Questions(0.8, 0), 5000, 1, "where: '{{ a }}', tries: 3", _ -> {});

    assertThat(trial.requests("question")).isEqualTo(5000);
    assertThat(trial.requests("answer")).isCloseTo(6200, within(100L));
    assertThat(trial.requests("extra")).isEqualTo(trial.rows().size()).isCloseTo(4960, within(20L));
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "5, 0", "1, 0.02", "7, 0.02"})
  void uniqueGivesTheSameRowsInAnyNumberOfShardsAndAfterCrashes(int shards, double deaths) {
    Questions model = new Questions(0.6, 900);
    Trial trial =
        new Trial(
            model,
            2000,
            shards,
            "where: '{{ a }}', unique: question",
            shard -> {
              shard.window = 100;
              shard.workers = 3;
              shard.deaths = deaths;
            });

    assertThat(trial.rows()).isEqualTo(model.kept(LongStream.range(0, 2000)));
  }

  @Test
  void aDuplicateInItsShardCostsNoFurtherRequest() {
    Trial trial =
        new Trial(
            new Questions(1, 90),
            2000,
            1,
            "where: '{{ a }}', unique: question",
            shard -> shard.window = 200);

    // Of 2,000 records, only those go on that were ahead of the first one with their text.
    assertThat(trial.requests("answer")).isLessThan(2 * 90);
    assertThat(trial.requests("extra")).isLessThan(2L * trial.rows().size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reusedRecordsThatAreNoFairSampleStopNoRun(boolean areRows) {
    ResolvedPlan plan =
        new Trial(new Questions(1, 0), 4000, 1, "where: '{{ a }}', rows: 1000", _ -> {}).plan;
    SimulatedShard shard = new SimulatedShard(new Questions(areRows ? 0.1 : 0.5, 0), new Random(0));
    LongStream.range(0, 950)
        .forEach(areRows ? shard.rows::add : record -> shard.filtered.put(record, "where[0]"));
    Workload.Keeping keeping =
        new Workload.Keeping(
            plan.keep(),
            OptionalLong.of(1000),
            List.of(plan.records()),
            950,
            4000,
            List.of(),
            4000,
            1);

    shard.run(
        new Workload(
            plan.records(),
            new RejectAllowance(0, 0),
            List.of(),
            true,
            plan.invocation().effectiveRunConfig(),
            keeping));

    assertThat(shard.rows).hasSizeGreaterThanOrEqualTo(1000);
  }

  @Test
  void duplicatesAcrossShardsAreToppedUpInFewRounds() {
    Trial trial =
        new Trial(
            new Questions(0.7, 30_000),
            40_000,
            8,
            "where: '{{ a }}', unique: question, rows: 4000",
            shard -> shard.window = 200);

    assertThat(trial.rows()).hasSize(4000);
    assertThat(trial.rounds).isEqualTo(2);
    assertThat(Ranges.count(trial.choice.selection().surplus())).isLessThan(200);
  }

  @Test
  void aShardWhoseRecordsRunOutIsMadeUpForByAnother() {
    Questions model = new Questions(0.5, 0);
    int all = model.kept(LongStream.range(0, 1200)).size();
    Trial exact = new Trial(model, 1200, 6, "where: '{{ a }}', rows: " + all, _ -> {});
    Trial oneMore = new Trial(model, 1200, 6, "where: '{{ a }}', rows: " + (all + 1), _ -> {});

    assertThat(exact.rows()).hasSize(all);
    assertThat(oneMore.choice.missing()).isOne();
    assertThat(oneMore.choice.explainShortfall())
        .startsWith(all + " of 1200 records passed, so the budget of 1200 records cannot give");
  }

  @Test
  void aHopelessYieldStopsEarlyAndNamesABudgetThatIsEnough() {
    Questions model = new Questions(0.1, 0);
    Trial trial = new Trial(model, 100_000, 1, "where: '{{ a }}', rows: 30000", _ -> {});
    long budget =
        Long.parseLong(trial.failure.message().replaceAll(".*num_records: (\\d+).*", "$1"));

    assertThat(trial.failure.cause()).isEqualTo(Failure.Cause.YIELD);
    assertThat(trial.shards.getFirst().begun).hasSizeLessThan(300);
    assertThat(budget).isBetween(300_000L, 900_000L);
  }
}
