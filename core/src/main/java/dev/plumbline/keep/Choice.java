package dev.plumbline.keep;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RecordSet;
import dev.plumbline.contracts.Tally;
import dev.plumbline.joins.ShardAccount;
import dev.plumbline.plan.Portions;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.state.RowSelection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Chooses a dataset's rows from those of its shards. The same shards give the same choice, so any
 * process may make it.
 */
public final class Choice {
  /** A top-up asks for this much more than the estimate, since another one would queue again. */
  private static final double MARGIN = 1.1;

  private final ResolvedPlan plan;
  private final List<ShardAccount> shards;
  private final Filtered duplicates;
  private final List<RecordRange> distinct;

  /** {@code shards} are in order, and {@code texts} has the records of {@link #compared}. */
  public Choice(ResolvedPlan plan, List<ShardAccount> shards, Texts texts) {
    this.plan = plan;
    this.shards = shards;
    List<RecordRange> rows = Ranges.unionOf(shards.stream().map(ShardAccount::rows));
    List<RecordRange> compared =
        Ranges.unionOf(shards.stream().map(shard -> compared(plan, shard)));
    Sieve sieve = new Sieve(plan.keep(), texts);
    Map<String, RecordSet> alike = new TreeMap<>();
    for (RecordRange part : plan.inOrder(plan.records())) {
      Ranges.records(Ranges.within(compared, part))
          .forEach(record ->
              sieve
                  .admit(record)
                  .filter(_ -> Ranges.contains(rows, record))
                  .ifPresent(
                      rule -> alike.computeIfAbsent(rule, _ -> new RecordSet()).add(record)));
    }
    Filtered found = Filtered.of(alike);
    // A shard's smaller sieve may have found a pair that this one has missed.
    List<RecordRange> known = found.records();
    this.duplicates =
        Filtered.union(
            Stream.concat(
                Stream.of(found), shards.stream().map(each -> each.duplicates().without(known))));
    this.distinct = Ranges.minus(rows, duplicates.records());
  }

  /** A record counts against later ones whether it is kept or is a duplicate itself. */
  public static List<RecordRange> compared(ResolvedPlan plan, ShardAccount shard) {
    return plan.keep().unique().isEmpty()
        ? List.of()
        : Ranges.unionOf(Stream.of(shard.rows(), shard.filtered().by(Keep::isUnique).records()));
  }

  /**
   * Each shard gives its first rows, up to its target. Rows beyond those make up for what others
   * lack.
   */
  public RowSelection selection() {
    List<Long> beyond =
        shards.stream()
            .map(each ->
                Math.max(0, rowsOf(each) - plan.targetOf(each.shard()).orElse(Long.MAX_VALUE)))
            .toList();
    List<Long> surplus = Portions.lastOf(Math.max(0, -missing()), beyond);
    return new RowSelection(
        plan.runId(),
        duplicates,
        Ranges.unionOf(
            IntStream.range(0, shards.size())
                .mapToObj(i ->
                    plan.lastOf(shards.get(i).shard().recordRange(), distinct, surplus.get(i)))));
  }

  /** The rows that {@code keep.rows} still lacks. It is below 0 if there are too many. */
  public long missing() {
    return requireNonNullElse(plan.keep().rows(), Ranges.count(distinct)) - Ranges.count(distinct);
  }

  /**
   * The new targets of the shards that should make the missing rows, by their index. Empty if the
   * rest of the budget cannot give them. Each costs a job, so they are few.
   */
  public Map<Integer, Long> topUps() {
    long unused = shards.stream().mapToLong(each -> Ranges.count(each.notNeeded())).sum();
    // The end of the last shard was compared with all other records, as new ones will be.
    Yield yield =
        shards.reversed().stream()
            .filter(each -> used(each) > 0)
            .findFirst()
            .map(this::yieldOfLaterHalf)
            .orElse(Yield.NONE);
    if (missing() <= 0
        || yield.cannotGive(missing(), unused, plan.invocation().authored().seedRowUses())
        || (plan.reuse() != null && plan.reuse().keeping().reachesTarget())) {
      return Map.of();
    }
    long records =
        (long) Math.ceil((MARGIN * missing() + 2 * Math.sqrt((double) missing())) / yield.share());
    // A shard gets no more than the most that one has made, unless all must have more.
    long usual =
        Math.max(
            shards.stream().mapToLong(Choice::used).max().orElse(0),
            Math.ceilDiv(records, shards.size()));

    List<Long> given =
        Portions.lastOf(
            records,
            shards.stream().map(each -> Math.min(usual, Ranges.count(each.notNeeded()))).toList());
    Map<Integer, Long> targets = new TreeMap<>();
    for (int i = 0; i < shards.size(); i++) {
      ShardAccount shard = shards.get(i);
      if (given.get(i) > 0) {
        double ownShare = new Yield(shard.distinctRows(), used(shard)).share();
        targets.put(
            shard.shard().shardIndex(),
            shard.distinctRows() + (long) Math.ceil(given.get(i) * ownShare));
      }
    }
    return targets;
  }

  public Tally tally() {
    return ShardAccount.tally(shards, selection());
  }

  /** Says that the budget cannot give the rows, or without a target that it has given none. */
  public String explainShortfall() {
    return new Yield(Ranges.count(distinct), shards.stream().mapToLong(Choice::used).sum())
        .explain(plan.keep(), plan.records().length(), tally().filtered());
  }

  private Yield yieldOfLaterHalf(ShardAccount shard) {
    List<RecordRange> later =
        Ranges.minus(
            Ranges.after(plan.inOrder(shard.shard().recordRange()), used(shard) / 2),
            shard.notNeeded());
    return new Yield(Ranges.count(Ranges.common(distinct, later)), Ranges.count(later));
  }

  private long rowsOf(ShardAccount shard) {
    return Ranges.count(Ranges.within(distinct, shard.shard().recordRange()));
  }

  private static long used(ShardAccount shard) {
    return shard.shard().recordRange().length() - Ranges.count(shard.notNeeded());
  }
}
