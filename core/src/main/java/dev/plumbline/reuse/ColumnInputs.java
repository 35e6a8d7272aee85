package dev.plumbline.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Place;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * An over-estimate of each column's inputs. A column that the graph does not have may read any
 * other.
 */
final class ColumnInputs {
  private final Definition run;
  private final Map<String, Place> columns;
  private final Map<String, Set<String>> declared = new HashMap<>();
  private final Map<String, Set<String>> reads = new HashMap<>();

  ColumnInputs(Definition run) {
    this.run = run;
    this.columns = run.columns();
    Map<String, String> writers = new HashMap<>();
    columns.forEach(
        (name, column) -> run.writesOf(column).forEach(value -> writers.put(value, name)));
    columns.forEach((name, column) ->
        run.declared(column)
            .ifPresent(known ->
                declared.put(
                    name,
                    known.reads().stream()
                        .map(writers::get)
                        .filter(Objects::nonNull)
                        .collect(Collectors.toSet()))));
    columns.forEach((name, column) -> reads.put(name, readBy(name, column)));
  }

  /** The column itself, and then all that it reads, nearest first. */
  Set<String> inputsOf(String column) {
    return reach(column, name -> requireNonNull(reads.get(name)));
  }

  static boolean isSampler(Place column) {
    return Definition.typeOf(column).equals("sampler");
  }

  private Set<String> readBy(String name, Place column) {
    if (isSampler(column)) {
      return where(
          other -> isSampler(requireNonNull(columns.get(other)))); // They are drawn together.
    }
    if (run.declared(column).isEmpty()) {
      return columns.keySet();
    }
    // A function gets the whole row, which may have every column that does not depend on it.
    return Builder.isBuiltInColumn(column)
        ? where(declaredInputs(name)::contains)
        : where(other -> !reach(other, this::declaredInputs).contains(name));
  }

  private Set<String> declaredInputs(String name) {
    return declared.getOrDefault(name, Set.of());
  }

  private Set<String> where(Predicate<String> test) {
    return columns.keySet().stream()
        .filter(test)
        .collect(Collectors.toCollection(LinkedHashSet::new));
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
