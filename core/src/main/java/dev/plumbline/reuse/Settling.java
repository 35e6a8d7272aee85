package dev.plumbline.reuse;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RecordSet;
import dev.plumbline.keep.Sieve;
import dev.plumbline.keep.Texts;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.Portions;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a run's {@code keep} to the values that it reuses, before any job is queued. So the plan
 * knows whether a model is needed, and where the rows for its target are.
 */
final class Settling {
  private final ResolvedPlan plan;
  private final List<Reuse.Part> parts = new ArrayList<>();
  private final List<RecordRange> passed;
  private final List<RecordRange> duplicates;
  private final List<RecordRange> stopped;

  /**
   * @param earlier what the earlier run has filtered
   * @param hadAllTries whether those records have had as many tries as they would now get
   * @param judgement has all the records that pass, also those that needed no judging
   */
  Settling(
      ResolvedPlan plan,
      List<Reuse.Part> taken,
      Filtered earlier,
      boolean hadAllTries,
      Judgement judgement,
      Texts texts) {
    this.plan = plan;
    this.passed = judgement.passed();
    List<RecordRange> spent =
        hadAllTries ? earlier.by(rule -> !Keep.isUnique(rule)).records() : List.of();
    Filtered failed =
        Filtered.union(
            judgement.failed().byRule().entrySet().stream()
                .map(each ->
                    Filtered.of(
                        each.getKey(),
                        isTriedAgain(each.getKey(), judgement)
                            ? Ranges.common(each.getValue(), spent)
                            : each.getValue())));
    this.stopped = Ranges.minus(earlier.by(Keep::isUnique).records(), judgement.failed().records());
    Filtered alike = duplicates(plan.keep().unique().size() == 1 ? stopped : List.of(), texts);
    this.duplicates = alike.records();
    taken.forEach(part ->
        split(part, Filtered.union(part.isWhole() ? Stream.of(failed) : Stream.of(failed, alike))));
  }

  private boolean isTriedAgain(String rule, Judgement judgement) {
    return plan.keep().tries() > 1
        && judgement.needs().stream()
            .anyMatch(each -> each.rule().equals(rule) && !each.remade().isEmpty());
  }

  /**
   * {@code stopped} records were not judged to the end, since an earlier record had the same text.
   */
  private Filtered duplicates(List<RecordRange> stopped, Texts texts) {
    Sieve sieve = new Sieve(plan.keep(), texts);
    Map<String, RecordSet> found = new TreeMap<>();
    Ranges.records(
            plan.keep().unique().isEmpty() ? List.of() : Ranges.unionOf(Stream.of(passed, stopped)))
        .filter(texts::has)
        .forEach(record ->
            (Ranges.contains(passed, record)
                    ? sieve.admit(record)
                    : sieve.find(sieve.probe(record), true, _ -> true).map(Sieve.Match::rule))
                .ifPresent(rule -> found.computeIfAbsent(rule, _ -> new RecordSet()).add(record)));
    return Filtered.of(found);
  }

  /** A whole row stays whole even if it is a duplicate. The merge removes it. */
  private void split(Reuse.Part part, Filtered filtered) {
    List<RecordRange> left = part.records();
    for (Map.Entry<String, List<RecordRange>> each : filtered.byRule().entrySet()) {
      add(part, among(part, each.getValue()), false, each.getKey());
      left = Ranges.minus(left, among(part, each.getValue()));
    }
    add(part, Ranges.common(left, among(part, passed)), part.isWhole(), null);
    add(part, Ranges.minus(left, among(part, passed)), false, null);
  }

  private static List<RecordRange> among(Reuse.Part part, List<RecordRange> records) {
    RecordRange span =
        new RecordRange(
            part.records().getFirst().startIndex(), part.records().getLast().endIndexExclusive());
    return Ranges.common(Ranges.within(records, span), part.records());
  }

  private void add(
      Reuse.Part part, List<RecordRange> records, boolean isWhole, @Nullable String rule) {
    if (!records.isEmpty()) {
      parts.add(
          new Reuse.Part(Ranges.compact(records), part.columns(), isWhole, part.saved(), rule));
    }
  }

  /** The records of each are all filtered, have all passed, or are all still to be judged. */
  List<Reuse.Part> parts() {
    return parts;
  }

  boolean hasPassed(Reuse.Part part) {
    return part.rule() == null && Ranges.contains(passed, part.records().getFirst().startIndex());
  }

  /**
   * Each shard's part of {@code keep.rows}.
   *
   * @param isReached whether the rows that need no model are enough
   */
  record Targets(List<Long> rows, boolean isReached) {}

  Targets targets(Predicate<Reuse.Part> needsModel) {
    Long rows = plan.keep().rows();
    if (rows == null) {
      return new Targets(List.of(), false);
    }
    List<RecordRange> sure =
        Ranges.minus(recordsOf(part -> hasPassed(part) && !needsModel.test(part)), duplicates);
    List<RecordRange> open =
        recordsOf(part -> part.rule() == null && (!hasPassed(part) || needsModel.test(part)));
    // A row behind an open record may not be among the first that pass. But a former duplicate is
    // not open for having been slow, so leaving it out favours no kind of answer.
    List<RecordRange> awaited = Ranges.minus(open, stopped);
    List<Long> first =
        perShard(range -> {
          long end =
              Ranges.within(awaited, range).stream()
                  .findFirst()
                  .map(RecordRange::startIndex)
                  .orElse(range.endIndexExclusive());
          return Ranges.count(Ranges.within(sure, new RecordRange(range.startIndex(), end)));
        });
    if (sum(first) >= rows) {
      List<Long> beyond =
          plan.shards().stream()
              .map(shard ->
                  Math.max(0, first.get(shard.shardIndex()) - plan.targetOf(shard).orElseThrow()))
              .toList();
      return new Targets(
          combine(
              first, Portions.lastOf(sum(first) - rows, beyond), (all, surplus) -> all - surplus),
          true);
    }
    List<Long> known = perShard(range -> Ranges.count(Ranges.within(sure, range)));
    if (sum(known) >= rows) {
      return new Targets(Portions.of(rows, known), false);
    }
    List<RecordRange> used = Ranges.minus(recordsOf(_ -> true), open);
    List<Long> free = perShard(range -> range.length() - Ranges.count(Ranges.within(used, range)));
    return new Targets(
        combine(
            known,
            Portions.of(rows - sum(known), sum(free) > 0 ? free : perShard(RecordRange::length)),
            Long::sum),
        false);
  }

  private List<RecordRange> recordsOf(Predicate<Reuse.Part> isWanted) {
    return Ranges.unionOf(parts.stream().filter(isWanted).map(Reuse.Part::records));
  }

  private List<Long> perShard(Function<RecordRange, Long> count) {
    return plan.shards().stream().map(PlannedShard::recordRange).map(count).toList();
  }

  private static List<Long> combine(
      List<Long> one, List<Long> other, BinaryOperator<Long> operation) {
    return IntStream.range(0, one.size())
        .mapToObj(i -> operation.apply(one.get(i), other.get(i)))
        .toList();
  }

  private static long sum(List<Long> counts) {
    return counts.stream().mapToLong(Long::longValue).sum();
  }
}
