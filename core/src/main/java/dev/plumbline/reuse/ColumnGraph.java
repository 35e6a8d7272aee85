package dev.plumbline.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.checks.policy.builder.TemplateVariables;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Place;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which columns each column may read. Where that is in doubt, it may. */
final class ColumnGraph {
  private final Definition run;
  private final Map<String, Place> columns;
  private final Map<String, Set<String>> reads = new HashMap<>();

  ColumnGraph(Definition run) {
    this.run = run;
    this.columns = run.columns();
    boolean isUnknown =
        run.facts() == null && !columns.values().stream().allMatch(Builder::isBuiltInColumn);
    columns.forEach(
        (name, column) -> reads.put(name, isUnknown ? columns.keySet() : readBy(name, column)));
  }

  /** The column itself, and then all that it reads, nearest first. */
  Set<String> inputsOf(String column) {
    return reach(column, name -> requireNonNull(reads.get(name)));
  }

  private Set<String> readBy(String name, Place column) {
    if (isSampler(column)) {
      return where(other -> isSampler(requireNonNull(columns.get(other))));
    }
    if (!Builder.isBuiltInColumn(column)) {
      // A function gets the whole row, with every column that does not wait for it.
      return where(other -> !reach(other, this::declaredInputs).contains(name));
    }
    Set<String> words = new HashSet<>();
    addTemplateWords(requireNonNull(column.node()), words);
    Stream.of(
            Stream.of(column.at("target_column")),
            column.at("target_columns").items().stream(),
            column.at("multi_modal_context").items().stream()
                .map(context -> context.at("column_name")))
        .flatMap(places -> places)
        .forEach(place -> words.add(place.spelling()));
    run.declared(column).ifPresent(declared -> words.addAll(declared.required()));
    return where(other ->
        words.stream().anyMatch(word -> makes(other, word) || word.startsWith(other + "__")));
  }

  private Set<String> declaredInputs(String name) {
    List<String> required =
        run.declared(requireNonNull(columns.get(name)))
            .map(PluginFacts.Column::required)
            .orElse(List.of());
    return where(other -> required.stream().anyMatch(word -> makes(other, word)));
  }

  private boolean makes(String name, String output) {
    return name.equals(output)
        || run.declared(requireNonNull(columns.get(name)))
            .filter(each -> each.sideEffects().contains(output))
            .isPresent();
  }

  private Set<String> where(Predicate<String> test) {
    return columns.keySet().stream()
        .filter(test)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  static boolean isSampler(Place column) {
    return Definition.typeOf(column).equals("sampler");
  }

  private static void addTemplateWords(Node node, Set<String> words) {
    switch (node) {
      case Node.Scalar scalar -> words.addAll(TemplateVariables.atMost(scalar.text()));
      case Node.Sequence list -> list.items().forEach(item -> addTemplateWords(item, words));
      case Node.Mapping mapping ->
          mapping.entries().forEach(entry -> addTemplateWords(entry.value(), words));
    }
  }

  private static Set<String> reach(String start, Function<String, Set<String>> next) {
    Set<String> found = new LinkedHashSet<>(List.of(start));
    Queue<String> open = new ArrayDeque<>(found);
    while (!open.isEmpty()) {
      next.apply(open.remove()).stream().filter(found::add).forEach(open::add);
    }
    return found;
  }
}
