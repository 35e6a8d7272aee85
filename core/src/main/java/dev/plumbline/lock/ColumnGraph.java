package dev.plumbline.lock;

import static java.util.Objects.requireNonNull;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Data Designer's own account of a builder's steps. For a function or a plugin, only the code can
 * tell.
 *
 * @param beforeBatch the processors of plugins that change the seed's rows
 * @param afterBatch those that change the generated rows before they are saved
 */
public record ColumnGraph(List<Column> columns, List<String> beforeBatch, List<String> afterBatch) {
  public static final Shape<ColumnGraph> SHAPE =
      Shapes.object(f ->
          new ColumnGraph(
              f.key("columns", Shapes.list(Column.SHAPE), ColumnGraph::columns).required(),
              f.key("before_batch", Shapes.STRINGS, ColumnGraph::beforeBatch)
                  .doc("The processors of plugins that change the seed's rows.")
                  .required(),
              f.key("after_batch", Shapes.STRINGS, ColumnGraph::afterBatch)
                  .doc("Those that change the generated rows before they are saved.")
                  .required()));

  /** One of the builder's columns. */
  public record Column(
      String name,
      List<String> reads,
      List<String> writes,
      List<String> aliases,
      boolean takesBatch) {
    private static final Shape<Column> SHAPE =
        Shapes.object(f ->
            new Column(
                f.key("name", Format.STRING, Column::name).required(),
                f.key("reads", Shapes.STRINGS, Column::reads)
                    .doc("The values that it waits for, the seed's included.")
                    .required(),
                f.key("writes", Shapes.STRINGS, Column::writes)
                    .doc("Its own value, and then its side-effect columns.")
                    .required(),
                f.key("aliases", Shapes.STRINGS, Column::aliases)
                    .doc("The models that it declares.")
                    .required(),
                f.key("takes_batch", Shapes.BOOLEAN, Column::takesBatch)
                    .doc("Whether a record's value may depend on the others in its batch.")
                    .required()));
  }

  public Optional<Column> column(String name) {
    return columns.stream().filter(each -> each.name.equals(name)).findFirst();
  }

  /** The aliases in the order in which a record first asks them. */
  public List<String> askedAliases() {
    Set<String> aliases = new LinkedHashSet<>();
    List<Column> waiting = columns;
    while (!waiting.isEmpty()) {
      Set<String> unmade =
          waiting.stream().flatMap(column -> column.writes.stream()).collect(Collectors.toSet());
      Map<Boolean, List<Column>> byReadiness =
          waiting.stream()
              .collect(
                  Collectors.partitioningBy(column -> Collections.disjoint(unmade, column.reads)));
      List<Column> ready = requireNonNull(byReadiness.get(true));
      ready.forEach(column -> aliases.addAll(column.aliases));
      waiting = ready.isEmpty() ? List.of() : requireNonNull(byReadiness.get(false));
    }
    return List.copyOf(aliases);
  }
}
