package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Records that the rules of {@code keep} have removed, by the name of the rule. */
public record Filtered(Map<String, List<RecordRange>> byRule) {
  public static final Filtered NONE = new Filtered(Map.of());
  public static final Shape<Filtered> SHAPE =
      Shapes.map(Format.WORD, Ranges.TEXT).as(Filtered::new, Filtered::byRule);

  public static Filtered of(String rule, List<RecordRange> records) {
    return records.isEmpty() ? NONE : new Filtered(Map.of(rule, records));
  }

  public static Filtered of(Map<String, RecordSet> byRule) {
    return union(
        byRule.entrySet().stream().map(each -> of(each.getKey(), each.getValue().ranges())));
  }

  public static Filtered union(Stream<Filtered> all) {
    Map<String, List<RecordRange>> joined = new TreeMap<>();
    all.forEach(each ->
        each.byRule.forEach((rule, records) ->
            joined.computeIfAbsent(rule, _ -> new ArrayList<>()).addAll(records)));
    joined.replaceAll((_, records) -> Ranges.union(records.stream()));
    return new Filtered(joined);
  }

  public List<RecordRange> records() {
    return Ranges.unionOf(byRule.values().stream());
  }

  public Filtered without(List<RecordRange> records) {
    return union(
        byRule.entrySet().stream()
            .map(each -> of(each.getKey(), Ranges.minus(each.getValue(), records))));
  }

  public Filtered by(Predicate<String> isWantedRule) {
    Map<String, List<RecordRange>> wanted = new TreeMap<>(byRule);
    wanted.keySet().removeIf(isWantedRule.negate());
    return new Filtered(wanted);
  }

  public Optional<String> ruleOf(long record) {
    return byRule.entrySet().stream()
        .filter(each -> Ranges.contains(each.getValue(), record))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  public Map<String, Long> counts() {
    Map<String, Long> counts = new TreeMap<>();
    byRule.forEach((rule, records) -> counts.put(rule, Ranges.count(records)));
    return counts;
  }
}
