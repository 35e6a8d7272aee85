package dev.plumbline.reuse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Place;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that says what a run's rows are.
 *
 * @param wheels the digests of the run's extra packages
 * @param extraPins the plan's, and a stand-in for each file that has changed without one
 * @param graph null if it is not known. Each column may then read and write anything
 * @param doubts why columns cannot be proved to be what an earlier run has made, by their names
 */
public record Definition(
    ResolvedPlan plan,
    Builder builder,
    List<Sha256> wheels,
    Map<String, Pin> extraPins,
    Map<String, Reuse.Edit> changedFiles,
    Map<String, Instant> changedCode,
    @Nullable ColumnGraph graph,
    Map<String, String> doubts) {

  public static Definition of(ResolvedPlan plan, Node builder, List<ArtifactReference> wheels) {
    return new Definition(
        plan,
        new Builder(Place.root(Source.of("", ""), builder)),
        wheels.stream().map(ArtifactReference::sha256).toList(),
        plan.extraInputs().pins(),
        Map.of(),
        Map.of(),
        plan.builder().graph(),
        Map.of());
  }

  public Definition withGraph(ColumnGraph known) {
    return new Definition(
        plan, builder, wheels, extraPins, changedFiles, changedCode, known, doubts);
  }

  /**
   * A plan of release 0.1.0 has no graph. If it runs no code, a later run's graph will do: a
   * built-in column reads the same for as long as its settings are the same, and any other column
   * is made again.
   */
  public Definition comparedWith(Definition later) {
    return graph == null && later.graph != null && !runsCode() ? withGraph(later.graph) : this;
  }

  public Definition withDoubts(Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(more);
    all.putAll(doubts);
    return new Definition(plan, builder, wheels, extraPins, changedFiles, changedCode, graph, all);
  }

  /**
   * These edits came after the start of the run that this one is compared with. Each is under the
   * path that the plan names.
   */
  public Definition withChangedFiles(Map<String, Reuse.Edit> edits) {
    Map<String, Pin> known = new TreeMap<>(extraPins);
    edits.forEach((path, edit) ->
        known.put(path, new Pin.Content(Sha256.of(edit.at().toString().getBytes(UTF_8)))));
    return new Definition(plan, builder, wheels, known, edits, changedCode, graph, doubts);
  }

  /**
   * These files of plugins have changed since the start of the run that this one is compared with.
   */
  public Definition withChangedCode(Map<String, Instant> times) {
    return new Definition(plan, builder, wheels, extraPins, changedFiles, times, graph, doubts);
  }

  Optional<Reuse.Edit> lastEdit() {
    return Stream.concat(
            changedFiles.values().stream(),
            changedCode.entrySet().stream()
                .map(each ->
                    new Reuse.Edit(
                        new AbsolutePath(each.getKey()), new Timestamp(each.getValue()))))
        .max(Comparator.comparing(edit -> edit.at().instant()));
  }

  /** False if {@code keep.unique} compares a column that the part does not copy. */
  public boolean hasUniqueColumns(Reuse.Part part) {
    return columns().entrySet().stream()
        .filter(each -> !part.columns().contains(each.getKey()))
        .flatMap(
            each -> Stream.concat(Stream.of(each.getKey()), writesOf(each.getValue()).stream()))
        .noneMatch(name ->
            plan.keep().unique().stream()
                .anyMatch(rule -> (rule.column() + ".").startsWith(name + ".")));
  }

  /** Whether a column or processor is a function or a plugin's. */
  public boolean runsCode() {
    return builder.hasPlugins()
        || builder.columns().items().stream().anyMatch(Definition::runsCode);
  }

  static boolean runsCode(Place column) {
    return !Builder.isBuiltInColumn(column)
        || column.at("validator_type").spelling().equals("local_callable");
  }

  /** The tool configurations that a column may use. */
  List<Place> toolsOf(Place column) {
    return builder.body().at("tool_configs").items().stream()
        .filter(each ->
            !Builder.isBuiltInColumn(column)
                || each.at("tool_alias").spelling().equals(column.at("tool_alias").string()))
        .toList();
  }

  List<String> toolServersOf(Place column) {
    return toolsOf(column).stream()
        .flatMap(each -> each.at("providers").items().stream())
        .map(Place::spelling)
        .toList();
  }

  /**
   * For each column with images, sounds or videos in its prompt, the columns that may name their
   * files.
   */
  public Map<String, List<String>> contextColumns() {
    Map<String, Place> all = columns();
    Map<String, List<String>> named = new TreeMap<>();
    all.forEach((name, column) ->
        named.put(
            name,
            column.at("multi_modal_context").items().stream()
                .map(context -> context.at("column_name").spelling())
                .filter(
                    source -> !typeOf(all.getOrDefault(source, Place.nowhere())).equals("image"))
                .toList()));
    named.values().removeIf(List::isEmpty);
    return named;
  }

  Map<String, Place> columns() {
    return Builder.byName(builder.columns(), "name");
  }

  static String typeOf(Place column) {
    return column.at("column_type").spelling();
  }

  Optional<ColumnGraph.Column> declared(Place column) {
    return Optional.ofNullable(graph).flatMap(known -> known.column(column.at("name").spelling()));
  }

  /** The column's own value, and its side-effect columns. */
  List<String> writesOf(Place column) {
    return declared(column)
        .map(ColumnGraph.Column::writes)
        .orElse(List.of(column.at("name").spelling()));
  }

  /**
   * The models that a column may use. A function gets only those that it declares, but a plugin can
   * reach all.
   */
  List<String> aliasesOf(Place column) {
    return declared(column)
        .filter(_ -> Builder.isBuiltInColumn(column) || typeOf(column).equals("custom"))
        .map(ColumnGraph.Column::aliases)
        .orElseGet(this::aliases);
  }

  /** The models that a record may need. A plugin's processor can reach all. */
  List<String> usedAliases() {
    return aliases().stream()
        .filter(alias ->
            builder.hasInstalledPlugins()
                || columns().values().stream()
                    .anyMatch(column -> aliasesOf(column).contains(alias)))
        .toList();
  }

  List<String> aliases() {
    return List.copyOf(builder.modelsByAlias().keySet());
  }

  /** The plugins' processors that may change the seed's rows. */
  List<Place> processorsBeforeBatch() {
    return pluginProcessors(ColumnGraph::beforeBatch);
  }

  /** The plugins' processors that may change the rows before they are saved. */
  List<Place> batchProcessors() {
    return Stream.concat(
            processorsBeforeBatch().stream(), pluginProcessors(ColumnGraph::afterBatch).stream())
        .toList();
  }

  /** Whether the saved values may not be those that the columns have made. */
  boolean hasBatchProcessors() {
    return !batchProcessors().isEmpty();
  }

  private List<Place> pluginProcessors(Function<ColumnGraph, List<String>> hook) {
    return builder.processors().stream()
        .filter(each ->
            !Builder.isBuiltInProcessor(each)
                && (graph == null || hook.apply(graph).contains(each.at("name").spelling())))
        .toList();
  }

  /** Whether the column, or one of its side-effect columns, may be left out of the dataset. */
  boolean mayDrop(Place column) {
    List<String> outputs = writesOf(column);
    return (column.at("drop").isSet() && !column.at("drop").spelling().equalsIgnoreCase("false"))
        || builder.processors().stream()
            .flatMap(each -> each.at("column_names").items().stream())
            .anyMatch(pattern ->
                outputs.stream().anyMatch(output -> mayMatch(pattern.spelling(), output)));
  }

  /** Only the text before the first wildcard and after the last is compared. */
  private static boolean mayMatch(String pattern, String name) {
    String[] literals = pattern.split("[*?\\[\\]]", -1);
    return pattern.contains("*")
        ? name.startsWith(literals[0]) && name.endsWith(literals[literals.length - 1])
        : pattern.equals(name);
  }

  /** A part of the builder, with the order of its keys where that can change the rows. */
  Node asWritten(Place part) {
    String pointer = part.pointer().substring(builder.body().pointer().length());
    Node.Mapping order = Node.Mapping.EMPTY;
    for (Node.Entry entry :
        requireNonNullElse(plan.builder().keyOrder(), Node.Mapping.EMPTY).entries()) {
      if ((entry.name() + "/").startsWith(pointer + "/")) {
        order = order.with(entry.name().substring(pointer.length()), entry.value());
      }
    }
    return Node.Mapping.EMPTY
        .with("value", requireNonNullElse(part.node(), Node.Null.VALUE))
        .with("key_order", order);
  }
}
