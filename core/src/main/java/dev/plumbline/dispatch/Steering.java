package dev.plumbline.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Keep;
import dev.plumbline.keep.Sieve;
import dev.plumbline.keep.Texts;
import dev.plumbline.keep.Yield;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes each open record through the rules of {@code keep}, and stops it at the first that it
 * fails.
 */
final class Steering {
  /** The sieve of recent records is only a short cut, so it may start empty again. */
  private static final int MOST_RECENT = 100_000;

  private final Keep keep;
  private final List<String> ownRules;
  private final Set<String> remakable;
  private final RuleOrder order;
  private final Lineup lineup;
  private final Ledger ledger;
  private final Texts texts;
  private final Sieve counted;
  private final boolean mayWait;
  private final boolean stopsEqualTexts;
  private Sieve recent;

  private final Map<Long, Open> open = new HashMap<>();
  private final Map<Long, List<Long>> waitingFor = new HashMap<>();
  private final Set<Long> neverStopped = new HashSet<>();

  /** For each rule, how the records that met it have ended, whatever their tries. */
  private final Map<String, Yield> endings = new HashMap<>();

  private final Map<Set<String>, Long> countsByPassed = new HashMap<>();

  private static final class Open {
    final int worker;
    Verdict verdict;
    Set<String> passed = Set.of();
    int tries = 1;
    boolean isWaiting;
    Sieve.@Nullable Probe probe;

    Open(int worker, Verdict verdict) {
      this.worker = worker;
      this.verdict = verdict;
    }
  }

  /** {@code counted} is the ledger's sieve. */
  Steering(Keep keep, Event.Surveyed survey, Lineup lineup, Ledger ledger, Sieve counted) {
    this.keep = keep;
    this.ownRules = keep.ownRules().stream().map(Keep.Rule::name).toList();
    List<RuleNeeds> tried =
        survey.rules().stream()
            .filter(each ->
                keep.tries() > 1 && !each.remade().isEmpty() && ownRules.contains(each.rule()))
            .toList();
    this.remakable = tried.stream().map(RuleNeeds::rule).collect(Collectors.toSet());
    this.order = new RuleOrder(survey.rules());
    this.lineup = lineup;
    this.ledger = ledger;
    this.texts = survey.texts();
    this.counted = counted;
    this.recent = new Sieve(keep, texts);
    // Records wait for each other at a step that takes a batch, so none may wait here too.
    this.mayWait = !survey.takesBatches();
    // A duplicate counts against later records only if it passes the other rules. That need not be
    // known if an earlier record has its very text, and no other try would change that text.
    this.stopsEqualTexts =
        keep.unique().size() == 1
            && survey.rules().stream()
                .filter(each -> each.rule().equals(Verdict.UNIQUE))
                .allMatch(unique ->
                    tried.stream()
                        .allMatch(each -> Collections.disjoint(each.remade(), unique.columns())));
  }

  /** Empty while the record waits to see how an earlier one with a like text ends. */
  Optional<Order.Steer> on(int worker, Verdict verdict) {
    long record = verdict.record();
    Open before = open.get(record);
    Open now = before != null ? before : new Open(worker, verdict);
    if (verdict.texts() != null
        && (before == null || !verdict.texts().equals(before.verdict.texts()))) {
      texts.put(record, verdict.texts());
      recent = recent.size() < MOST_RECENT ? recent : new Sieve(keep, texts);
      now.probe = recent.probe(record);
      recent.add(now.probe);
    }
    now.verdict = verdict;
    open.put(record, now);
    order.spent(verdict.tokens());
    Set<String> passed = new HashSet<>(verdict.passed());
    if (verdict.texts() != null && now.passed.contains(Verdict.UNIQUE)) {
      passed.add(Verdict.UNIQUE);
    }
    note(now, passed);
    return decide(record, now);
  }

  private Optional<Order.Steer> decide(long record, Open now) {
    Verdict verdict = now.verdict;
    String failed = verdict.failed();
    if (failed != null) {
      order.judged(failed, false);
      boolean triesAgain = remakable.contains(failed) && now.tries++ < keep.tries();
      return Optional.of(
          triesAgain
              ? new Order.Steer(now.worker, record, Order.Step.REMAKE, failed)
              : filter(record, now, failed, failed));
    }
    boolean hasPassedOwn = now.passed.containsAll(ownRules);
    if (verdict.texts() != null && (hasPassedOwn || stopsEqualTexts)) {
      Sieve.Match match =
          neverStopped.contains(record)
              ? null
              : earlierLike(record, requireNonNull(now.probe), !hasPassedOwn).orElse(null);
      if (match != null && open.containsKey(match.record())) {
        now.isWaiting = true;
        waitingFor.computeIfAbsent(match.record(), _ -> new ArrayList<>()).add(record);
        return Optional.empty();
      } else if (match != null) {
        order.judged(Verdict.UNIQUE, false);
        ledger.stoppedAsDuplicate(record);
        return Optional.of(filter(record, now, Verdict.UNIQUE, match.rule()));
      }
      note(
          now,
          Stream.concat(now.passed.stream(), Stream.of(Verdict.UNIQUE))
              .collect(Collectors.toSet()));
    }
    List<String> rules =
        verdict.open().stream()
            .filter(rule -> hasPassedOwn || stopsEqualTexts || !rule.equals(Verdict.UNIQUE))
            .toList();
    String next = order.next(rules, now.passed).orElse(null);
    return Optional.of(
        new Order.Steer(
            now.worker, record, next == null ? Order.Step.GO_ON : Order.Step.JUDGE, next));
  }

  /** A record that has ended is preferred to one that is still open. */
  private Optional<Sieve.Match> earlierLike(long record, Sieve.Probe probe, boolean onlyEqual) {
    LongPredicate isEarlier = other -> lineup.positionOf(other) < lineup.positionOf(record);
    return counted
        .find(probe, onlyEqual, isEarlier)
        .or(() -> recent.find(probe, onlyEqual, isEarlier.and(ledger::isCompared)))
        .or(() ->
            recent.find(
                probe, onlyEqual, isEarlier.and(other -> mayWait && open.containsKey(other))));
  }

  private Order.Steer filter(long record, Open now, String stage, String rule) {
    Yield ended = endings.getOrDefault(stage, Yield.NONE);
    // A text that is like no equal one may still be like another, once the other rules have passed.
    endings.put(
        stage,
        now.passed.contains(stage)
            ? new Yield(ended.passed() - 1, ended.judged())
            : ended.plus(false));
    return new Order.Steer(now.worker, record, Order.Step.FILTER, rule);
  }

  private void note(Open record, Set<String> passed) {
    for (String rule : passed) {
      if (!record.passed.contains(rule)) {
        order.judged(rule, true);
        endings.put(rule, endings.getOrDefault(rule, Yield.NONE).plus(true));
      }
    }
    count(record.passed, -1);
    record.passed = passed;
    count(passed, 1);
  }

  private void count(Set<String> passed, long change) {
    if (!passed.isEmpty()) {
      countsByPassed.merge(passed, change, Long::sum);
      countsByPassed.remove(passed, 0L);
    }
  }

  /** The record is no longer open. Returns the orders for those that have waited for it. */
  List<Order.Steer> close(long record) {
    Open closed = open.remove(record);
    count(closed == null ? Set.of() : closed.passed, -1);
    List<Order.Steer> orders = new ArrayList<>();
    for (long waiter : requireNonNullElse(waitingFor.remove(record), List.<Long>of())) {
      Open waiting = open.get(waiter);
      if (waiting != null && waiting.isWaiting) {
        waiting.isWaiting = false;
        decide(waiter, waiting).ifPresent(orders::add);
      }
    }
    return orders;
  }

  /** The worker of these records has ended, so none of them waits any longer. */
  void abandon(Collection<Long> records) {
    records.stream()
        .map(open::get)
        .filter(Objects::nonNull)
        .forEach(each -> each.isWaiting = false);
  }

  /** It was once stopped in error, so it goes to its end from now on. */
  void neverStop(long record) {
    neverStopped.add(record);
  }

  /**
   * How likely a record that has passed these rules is to pass the others. It errs on the high
   * side.
   */
  double chance(Set<String> passed) {
    return endings.entrySet().stream()
        .filter(each -> !passed.contains(each.getKey()))
        .mapToDouble(each -> each.getValue().hopefulShare())
        .reduce(1, (one, other) -> one * other);
  }

  /**
   * The number of open records, by the rules that they have passed. Those that have passed none are
   * left out.
   */
  Map<Set<String>, Long> countsByPassed() {
    return countsByPassed;
  }
}
