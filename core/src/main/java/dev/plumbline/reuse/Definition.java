package dev.plumbline.reuse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Place;
import java.time.Instant;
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
 * @param extraPins the plan's, or more if it is known what its unpinned files were
 * @param facts null if the builder's code has not been asked. Its functions and plugins may then do
 *     anything
 */
public record Definition(
    ResolvedPlan plan,
    Builder builder,
    List<Sha256> wheels,
    Map<String, Pin> extraPins,
    Map<String, Instant> changedFiles,
    Map<String, Instant> changedCode,
    @Nullable PluginFacts facts) {
  static final String DROPPED_FOLDER = "dropped-columns-parquet-files";

  public static Definition of(ResolvedPlan plan, Node builder, List<ArtifactReference> wheels) {
    return new Definition(
        plan,
        new Builder(Place.root(Source.of("", ""), builder)),
        wheels.stream().map(ArtifactReference::sha256).toList(),
        plan.extraInputs().pins(),
        Map.of(),
        Map.of(),
        null);
  }

  public Definition withFacts(PluginFacts known) {
    return new Definition(plan, builder, wheels, extraPins, changedFiles, changedCode, known);
  }

  public Definition withExtraPins(Map<String, Pin> known) {
    return new Definition(plan, builder, wheels, known, changedFiles, changedCode, facts);
  }

  /**
   * These files have no pin, and have changed at these times, after the run that this one is
   * compared with began.
   */
  public Definition withChangedFiles(Map<String, Instant> times) {
    Map<String, Pin> known = new TreeMap<>(extraPins);
    times.forEach((path, time) ->
        known.put(path, new Pin.Content(Sha256.of(time.toString().getBytes(UTF_8)))));
    return new Definition(plan, builder, wheels, known, times, changedCode, facts);
  }

  /** The same, for the files of plugins. */
  public Definition withChangedCode(Map<String, Instant> times) {
    return new Definition(plan, builder, wheels, extraPins, changedFiles, times, facts);
  }

  Optional<Reuse.Edit> lastEdit() {
    return Stream.concat(changedFiles.entrySet().stream(), changedCode.entrySet().stream())
        .max(Map.Entry.comparingByValue())
        .map(latest ->
            new Reuse.Edit(new AbsolutePath(latest.getKey()), new Timestamp(latest.getValue())));
  }

  Map<String, Place> columns() {
    return Builder.byName(builder.columns(), "name");
  }

  static String typeOf(Place column) {
    return column.at("column_type").spelling();
  }

  /** Empty if the code has not been asked. */
  Optional<PluginFacts.Column> declared(Place column) {
    return Optional.ofNullable(facts)
        .map(known -> known.columns().get(column.at("name").spelling()));
  }

  /**
   * The models that a column may use. A function gets only those that it declares, but a plugin can
   * reach all.
   */
  List<String> aliasesOf(Place column) {
    if (Builder.isBuiltInColumn(column)) {
      return Stream.ofNullable(column.at("model_alias").string()).toList();
    }
    return declared(column)
        .filter(_ -> typeOf(column).equals("custom"))
        .map(PluginFacts.Column::aliases)
        .orElseGet(this::aliases);
  }

  List<String> aliases() {
    return List.copyOf(builder.modelsByAlias().keySet());
  }

  /** The plugins' processors that may change the seed's rows. */
  List<Place> processorsBeforeBatch() {
    return pluginProcessors(PluginFacts::beforeBatch);
  }

  /** Whether the saved values may not be those that the columns have made. */
  boolean hasBatchProcessors() {
    return !processorsBeforeBatch().isEmpty()
        || !pluginProcessors(PluginFacts::afterBatch).isEmpty();
  }

  private List<Place> pluginProcessors(Function<PluginFacts, List<String>> hook) {
    return builder.processors().stream()
        .filter(each ->
            !Builder.isBuiltInProcessor(each)
                && (facts == null || hook.apply(facts).contains(each.at("name").spelling())))
        .toList();
  }

  /** Whether the column, or one of its side-effect columns, may be left out of the dataset. */
  boolean mayDrop(Place column) {
    String name = column.at("name").spelling();
    List<String> outputs =
        Stream.concat(
                Stream.of(name, name + "__trace", name + "__reasoning_content"),
                declared(column).stream().flatMap(each -> each.sideEffects().stream()))
            .toList();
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
