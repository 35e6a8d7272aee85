package dev.plumbline.dispatch;

import dev.plumbline.keep.Yield;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the rule that a record goes for next: the one that costs least for each failure. */
final class RuleOrder {
  /** The tokens of a column that has not been made yet. */
  private static final double USUAL_TOKENS = 300;

  private final Map<String, List<String>> columnsByRule = new HashMap<>();
  private final Map<String, LongSummaryStatistics> tokensByColumn = new HashMap<>();
  private final Map<String, Yield> yields = new HashMap<>();

  RuleOrder(List<RuleNeeds> rules) {
    rules.forEach(each -> columnsByRule.put(each.rule(), each.columns()));
  }

  void spent(Map<String, Long> tokens) {
    tokens.forEach((column, count) ->
        tokensByColumn.computeIfAbsent(column, _ -> new LongSummaryStatistics()).accept(count));
  }

  void judged(String rule, boolean hasPassed) {
    yields.put(rule, yields.getOrDefault(rule, Yield.NONE).plus(hasPassed));
  }

  /** A rule goes before one that needs all its columns and more, since it then costs nothing. */
  Optional<String> next(List<String> open, Collection<String> passed) {
    Set<String> made =
        passed.stream().flatMap(rule -> columnsOf(rule).stream()).collect(Collectors.toSet());
    return open.stream()
        .filter(rule -> open.stream().noneMatch(other -> isPartOf(other, rule)))
        .min(
            Comparator.comparingDouble(
                rule -> cost(rule, made) / (1 - yields.getOrDefault(rule, Yield.NONE).share())));
  }

  private boolean isPartOf(String rule, String larger) {
    return columnsOf(rule).size() < columnsOf(larger).size()
        && columnsOf(larger).containsAll(columnsOf(rule));
  }

  private double cost(String rule, Set<String> made) {
    return columnsOf(rule).stream()
        .filter(column -> !made.contains(column))
        .map(tokensByColumn::get)
        .mapToDouble(tokens -> tokens == null ? USUAL_TOKENS : tokens.getAverage())
        .sum();
  }

  private List<String> columnsOf(String rule) {
    return columnsByRule.getOrDefault(rule, List.of());
  }
}
