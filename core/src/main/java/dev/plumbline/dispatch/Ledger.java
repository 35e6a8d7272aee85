package dev.plumbline.dispatch;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RecordSet;
import dev.plumbline.contracts.Reject;
import dev.plumbline.keep.Sieve;
import dev.plumbline.keep.Yield;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has become of a shard's records under {@code keep}. It counts them strictly in order, since
 * the first to finish would be those with the shortest answers. A record counts once its values are
 * on disk, so no decision rests on what a crash could take back.
 */
final class Ledger {
  private final Lineup lineup;
  private final Sieve sieve;
  private final long target;
  private final List<RecordRange> settledByPlan;

  private final RecordSet savedRows = new RecordSet();

  /** Rows and duplicates, whether saved or not. */
  private final RecordSet compared = new RecordSet();

  private final RecordSet failed = new RecordSet();
  private final Map<String, RecordSet> filtered = new TreeMap<>();
  private final Map<String, RecordSet> duplicates = new TreeMap<>();

  /** The positions of the rows that are made, and not yet counted. */
  private final RecordSet uncounted = new RecordSet();

  private final List<Long> reopened = new ArrayList<>();

  /** The position of the first record that is not counted. */
  private long next;

  /** Of the counted rows, those that are like no earlier record. */
  private Yield distinct = Yield.NONE;

  /** The reused records are no fair sample, since an edit may leave only the filtered ones. */
  private final long reused;

  private long rowsOfReused;

  Ledger(Workload.Keeping keeping, Lineup lineup, Sieve sieve) {
    this.lineup = lineup;
    this.sieve = sieve;
    this.target = keeping.target().orElse(Long.MAX_VALUE);
    this.settledByPlan = keeping.settledByPlan();
    this.reused = keeping.reused();
  }

  /** What earlier attempts and runs have left. */
  void start(List<RecordRange> rows, Filtered earlier, List<Reject> accepted) {
    rows.forEach(savedRows::add);
    Stream.of(rows, earlier.by(Keep::isUnique).records())
        .flatMap(List::stream)
        .forEach(compared::add);
    Ranges.records(rows).map(lineup::positionOf).forEach(uncounted::add);
    earlier.byRule().forEach((rule, records) -> records.forEach(setOf(filtered, rule)::add));
    accepted.forEach(reject -> failed.add(reject.record()));
    advance(Long.MAX_VALUE);
  }

  void made(long record) {
    uncounted.add(lineup.positionOf(record));
    compared.add(record);
  }

  void stoppedAsDuplicate(long record) {
    compared.add(record);
  }

  /** The record is to be made again, whatever had become of it. */
  void returned(long record) {
    uncounted.remove(lineup.positionOf(record));
    compared.remove(record);
    failed.remove(record);
  }

  /** {@code rule} is null for a row. */
  void saved(long record, @Nullable String rule) {
    (rule == null ? savedRows : setOf(filtered, rule)).add(record);
    if (lineup.positionOf(record) < next) {
      count(record); // It had failed, and was given more tries.
    }
    advance(target);
  }

  void failed(long record) {
    failed.add(record);
    advance(target);
  }

  /** A failed record is passed over only while the rows are fewer than {@code wanted}. */
  private void advance(long wanted) {
    while (next < lineup.size()) {
      long record = lineup.recordAt(next);
      if (!count(record) && !(failed.contains(record) && distinct.passed() < wanted)) {
        return;
      }
      if (++next <= reused) {
        rowsOfReused = distinct.passed();
      }
    }
  }

  /** False unless the record is a row or filtered. */
  private boolean count(long record) {
    if (savedRows.contains(record)) {
      Optional<String> rule = sieve.admit(record);
      rule.ifPresent(name -> setOf(duplicates, name).add(record));
      distinct = distinct.plus(rule.isEmpty());
      uncounted.remove(lineup.positionOf(record));
      return true;
    }
    String rule = ruleOf(record);
    if (rule == null || !Keep.isUnique(rule)) {
      return rule != null;
    }
    // It was stopped for a record that may since have been lost, and made with another text.
    Sieve.Probe probe = sieve.probe(record);
    if (Ranges.contains(settledByPlan, record) || sieve.find(probe, false, _ -> true).isPresent()) {
      sieve.add(probe);
      return true;
    }
    setOf(filtered, rule).remove(record);
    reopened.add(record);
    return false;
  }

  /** The records that were stopped as duplicates, and are none. They must be made again. */
  List<Long> takeReopened() {
    List<Long> records = List.copyOf(reopened);
    reopened.clear();
    return records;
  }

  /** Whether the record is a row or a duplicate, and so counts against later ones. */
  boolean isCompared(long record) {
    return compared.contains(record);
  }

  private @Nullable String ruleOf(long record) {
    for (Map.Entry<String, RecordSet> each : filtered.entrySet()) {
      if (each.getValue().contains(record)) {
        return each.getKey();
      }
    }
    return null;
  }

  long counted() {
    return next;
  }

  long missingRows() {
    return Math.max(0, target - distinct.passed());
  }

  /** The rows that are made and not counted, before this position or in all. */
  long uncountedBefore(long position) {
    return position >= lineup.size() ? uncounted.size() : uncounted.countBelow(position);
  }

  /** How many rows are no duplicates. */
  Yield distinct() {
    return distinct;
  }

  /** The rows that the counted records have given. */
  Yield yieldSoFar() {
    return new Yield(distinct.passed(), next);
  }

  /** The same without the reused records. */
  Yield yieldOfNewRecords() {
    return new Yield(distinct.passed() - rowsOfReused, Math.max(0, next - reused));
  }

  /** By rule, the duplicates among the rows included. */
  Map<String, Long> filteredCounts() {
    Map<String, Long> counts = new TreeMap<>();
    Stream.of(filtered, duplicates)
        .forEach(
            sets -> sets.forEach((rule, records) -> counts.merge(rule, records.size(), Long::sum)));
    return counts;
  }

  /** {@code isEnough} says that the records which are not counted yet are not needed. */
  Order.Outcome outcome(boolean isEnough) {
    List<RecordRange> notNeeded = isEnough ? lineup.from(next) : List.of();
    return new Order.Outcome(
        Filtered.of(filtered).without(notNeeded), notNeeded, Filtered.of(duplicates));
  }

  private static RecordSet setOf(Map<String, RecordSet> byRule, String rule) {
    return byRule.computeIfAbsent(rule, _ -> new RecordSet());
  }
}
