package dev.plumbline.dispatch;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RecordSet;
import dev.plumbline.keep.Sieve;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The dispatcher's part that carries out {@code keep}: which records to begin, and which to stop.
 */
final class Keeper {
  /**
   * In standard deviations, how far the expected rows should exceed the target. A record that is
   * begun late keeps a whole job waiting, and one too many costs only its own requests.
   */
  private static final double SAFETY = 1.5;

  private static final double MOST_SURPLUS = 0.02;

  private final Workload.Keeping keeping;
  private final Lineup lineup;
  private final Ledger ledger;
  private final Steering steering;

  /** No record before this position is in the backlog. */
  private long searchFrom;

  Keeper(Workload workload, Event.Surveyed survey, List<RecordRange> rows) {
    this.keeping = workload.keeping();
    this.lineup = new Lineup(keeping.order());
    Sieve sieve = new Sieve(keeping.keep(), survey.texts());
    this.ledger = new Ledger(keeping, lineup, sieve);
    this.steering = new Steering(keeping.keep(), survey, lineup, ledger, sieve);
    ledger.start(rows, survey.filtered(), workload.accepted());
  }

  Ledger ledger() {
    return ledger;
  }

  Steering steering() {
    return steering;
  }

  /** The record is in the backlog again. */
  void returned(long record) {
    ledger.returned(record);
    searchFrom = Math.min(searchFrom, lineup.positionOf(record));
  }

  /** The next records of the backlog that are worth beginning, while {@code open} are under way. */
  Optional<RecordRange> next(RecordSet backlog, long open, long most) {
    RecordRange run = lineup.firstOf(backlog, searchFrom).orElse(null);
    if (run == null) {
      return Optional.empty();
    }
    searchFrom = lineup.positionOf(run.startIndex());
    long count = Math.min(Math.min(most, run.length()), keeping.usable() - searchFrom);
    if (searchFrom < ledger.counted()) {
      count =
          Math.min(count, ledger.counted() - searchFrom); // They had failed, and get more tries.
    } else if (ledger.uncountedBefore(lineup.size()) + open + count > ledger.missingRows()) {
      count = Math.min(count, wanted(searchFrom, open));
    }
    return count <= 0
        ? Optional.empty()
        : Optional.of(new RecordRange(run.startIndex(), run.startIndex() + count));
  }

  /** About how many records of the backlog will still be needed. */
  long unstarted(RecordSet backlog, long open) {
    return keeping.target().isEmpty()
        ? backlog.size()
        : Math.clamp(wanted(lineup.size(), open), 0, backlog.size());
  }

  /** How many more records the target needs, besides those before this position. */
  private long wanted(long position, long open) {
    double distinct = ledger.distinct().hopefulShare();
    Map<Set<String>, Long> groups = new HashMap<>(steering.countsByPassed());
    groups.put(Set.of(), open - groups.values().stream().mapToLong(Long::longValue).sum());
    double expected = distinct * ledger.uncountedBefore(position);
    double variance = expected * (1 - distinct);
    for (Map.Entry<Set<String>, Long> group : groups.entrySet()) {
      double chance = distinct * steering.chance(group.getKey());
      expected += group.getValue() * chance;
      variance += group.getValue() * chance * (1 - chance);
    }
    double surplus =
        Math.min(SAFETY * Math.sqrt(variance), 1 + MOST_SURPLUS * keeping.target().orElse(0));
    return ledger.missingRows() == 0
        ? 0
        : (long)
            Math.ceil(
                (ledger.missingRows() + surplus - expected)
                    / (distinct * steering.chance(Set.of())));
  }

  boolean hasReachedTarget() {
    return ledger.missingRows() == 0;
  }

  /** Says so once the counted records show that the run's budget cannot give its rows. */
  Optional<String> hopeless() {
    Long rows = keeping.keep().rows();
    return rows != null
            && keeping.target().isPresent()
            && !hasReachedTarget()
            && Stream.of(ledger.yieldSoFar(), ledger.yieldOfNewRecords())
                .allMatch(
                    each -> each.cannotGive(rows, keeping.budget(), keeping.recordsPerSeedRow()))
        ? Optional.of(
            ledger.yieldSoFar().explain(keeping.keep(), keeping.budget(), ledger.filteredCounts()))
        : Optional.empty();
  }
}
