package dev.plumbline.reuse;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.CutAnswers;
import dev.plumbline.config.EngineSettings;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.Pin;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Digests of all that each column's values depend on. */
public final class Fingerprints {
  private final Definition run;
  private final Backends backends;
  private final ColumnInputs graph;
  private final Map<String, Map<Aspect, Sha256>> own = new LinkedHashMap<>();

  /** What a column depends on, besides other columns and its seed row. */
  private enum Aspect {
    ENGINE("Data Designer or its settings have changed"),
    PROCESSORS("a processor that may change the seed is not the same"),
    SAMPLERS(
        "the samplers, their constraints or their assets have changed, and all samplers are drawn together"),
    SETTINGS("its settings have changed"),
    MODEL("its model or the model's parameters have changed"),
    SERVER("its model's pin or server has changed"),
    TOOLS("its tools have changed"),
    CODE("the code or the packages that it runs have changed");

    private final String change;

    Aspect(String change) {
      this.change = change;
    }
  }

  public Fingerprints(Definition run) {
    this.run = run;
    this.backends = new Backends(run.plan(), run.extraPins());
    this.graph = new ColumnInputs(run);
    Map<Aspect, Sha256> shared =
        Map.of(
            Aspect.ENGINE, digest(engine()),
            Aspect.PROCESSORS, digest(Node.of(run.processorsBeforeBatch(), this::processor)));
    run.columns()
        .forEach((name, column) -> {
          Map<Aspect, Sha256> aspects = new EnumMap<>(shared);
          aspectsOf(column).forEach((aspect, node) -> aspects.put(aspect, digest(node)));
          own.put(name, aspects);
        });
  }

  /** Why the column's values in the earlier run cannot be used. Empty if they can. */
  public Optional<String> changeSince(Fingerprints earlier, String column) {
    if (run.builder().seed().isSet() && !requireNonNull(run.plan().pins()).containsKey(seedKey())) {
      return Optional.of("the seed has no pin, so it may have changed");
    }
    if (!earlier.own.containsKey(column)) {
      return Optional.of("it is new");
    }
    Set<String> inputs = new LinkedHashSet<>(inputsOf(column));
    inputs.addAll(earlier.inputsOf(column));
    return Stream.of(Aspect.values())
        .filter(aspect ->
            !Objects.equals(
                requireNonNull(own.get(column)).get(aspect),
                requireNonNull(earlier.own.get(column)).get(aspect)))
        .findFirst()
        .map(aspect -> aspect.change)
        .or(() -> Optional.ofNullable(run.doubts().get(column)))
        .or(() ->
            inputs.stream()
                .filter(input ->
                    !Objects.equals(own.get(input), earlier.own.get(input))
                        || inputsOf(column).contains(input)
                            != earlier.inputsOf(column).contains(input))
                .findFirst()
                .map(input ->
                    Words.fill(
                        "it {} `{}`, which {}",
                        Builder.isBuiltInColumn(requireNonNull(run.columns().get(column)))
                            ? "depends on"
                            : "can see",
                        input,
                        !own.containsKey(input)
                            ? "is gone"
                            : earlier.own.containsKey(input) ? "has changed" : "is new")));
  }

  /** Why a record may have another seed row than the earlier run's record of its number. */
  Optional<String> seedChangeSince(Fingerprints earlier) {
    if (!digest(seed()).equals(digest(earlier.seed()))) {
      return Optional.of("the seed has changed");
    }
    if (run.plan().invocation().authored().seedRowUses()
        != earlier.run.plan().invocation().authored().seedRowUses()) {
      return Optional.of("`records_per_seed_row` has changed, so the records have other seed rows");
    }
    return Optional.of("`keep.rows` shuffles the seed, and the earlier run took its rows in order")
        .filter(_ ->
            run.plan().hasTarget()
                && earlier.run.plan().seedLanes() == null
                && run.builder().seed().isSet()
                && !run.builder().seed().at("sampling_strategy").spelling().equals("shuffle"));
  }

  Set<String> inputsOf(String column) {
    return graph.inputsOf(column);
  }

  /**
   * Of all that turns the columns' values into a saved row: their order, what is dropped, and the
   * processors.
   */
  Sha256 ofLayout() {
    return digest(
        Node.Mapping.EMPTY
            .with(
                "columns",
                Node.of(
                    run.builder().columns().items(),
                    column ->
                        Node.Mapping.EMPTY
                            .with("name", column.at("name").spelling())
                            .with("drop", column.at("drop").spelling())))
            .with("processors", Node.of(run.builder().processors(), this::processor))
            .with(
                "marks_cut",
                Node.of(run.plan().invocation().authored().cutAnswers() == CutAnswers.KEEP))
            .with("keeps_dropped", Node.of(settings().preserveDroppedColumns())));
  }

  private Map<Aspect, Node> aspectsOf(Place column) {
    if (ColumnInputs.isSampler(column)) {
      return Map.of(
          Aspect.SAMPLERS,
          Node.Mapping.EMPTY
              .with(
                  "columns",
                  Node.of(
                      run.builder().columns().items().stream()
                          .filter(ColumnInputs::isSampler)
                          .toList(),
                      each -> without(each, "drop")))
              .with(
                  "constraints",
                  Node.of(run.builder().body().at("constraints").items(), run::asWritten))
              .with("assets", backends.assets()));
    }
    List<String> aliases = run.aliasesOf(column);

    return Map.of(
        Aspect.SETTINGS, without(column, "drop"),
        Aspect.MODEL, Node.of(aliases, this::model),
        Aspect.SERVER, Node.of(aliases, this::server),
        Aspect.TOOLS, tools(column),
        // A code validator is a linter from the client's Python.
        Aspect.CODE,
            Definition.runsCode(column)
                ? code()
                : Definition.typeOf(column).equals("validation") ? packages() : Node.Null.VALUE);
  }

  private Node processor(Place processor) {
    return Builder.isBuiltInProcessor(processor)
        ? run.asWritten(processor)
        : Node.Mapping.EMPTY
            .with("settings", run.asWritten(processor))
            .with("code", code())
            .with("models", Node.of(namedAliases(processor), this::model))
            .with("servers", Node.of(namedAliases(processor), this::server));
  }

  private List<String> namedAliases(Place processor) {
    String settings = Canonical.COMPACT.text(requireNonNull(processor.node()));
    return run.aliases().stream()
        .filter(alias -> settings.contains(Canonical.COMPACT.text(Node.of(alias)).strip()))
        .toList();
  }

  private Node model(String alias) {
    Place config = configOf(alias);
    // A deployment replaces the model's name and provider.
    Node.Mapping general =
        config.node() instanceof Node.Mapping all
            ? all.without("inference_parameters", "skip_health_check")
            : Node.Mapping.EMPTY;
    return (backends.deploymentOf(alias).isPresent()
            ? general.without("model", "provider")
            : general)
        .with(
            "parameters",
            without(config.at("inference_parameters"), "max_parallel_requests", "timeout"))
        .with("keeps_reasoning", Node.of(run.plan().keepsReasoning()))
        .with("restarts", Node.of(settings().maxConversationRestarts()))
        .with("corrections", Node.of(settings().maxConversationCorrectionSteps()));
  }

  private Node server(String alias) {
    return backends
        .deploymentOf(alias)
        .map(Sha256.SHAPE::write)
        .orElseGet(() -> backends.providersNamed(configOf(alias).at("provider").spelling()));
  }

  private Place configOf(String alias) {
    return run.builder().modelsByAlias().getOrDefault(alias, Place.nowhere());
  }

  private Node tools(Place column) {

    return Node.Mapping.EMPTY
        .with("configs", Node.of(run.toolsOf(column), run::asWritten))
        .with("servers", backends.toolServers(run.toolServersOf(column)::contains));
  }

  private String seedKey() {
    AbsolutePath bound = run.plan().invocation().effectiveInputBindings().seedPath();
    return bound != null ? bound.text() : requireNonNullElse(run.plan().builder().seedPin(), "");
  }

  private Node seed() {
    ResolvedPlan plan = run.plan();
    String key = seedKey();
    Pin pin = requireNonNull(plan.pins()).get(key);
    boolean hasOwnReader =
        (plan.builder().recipe() != null && !plan.builder().recipe().seedReaders().isEmpty())
            || !run.builder().seedIsBuiltIn();
    // A table may move, but its suffix says how it is read. A folder's path is in its rows.
    boolean isTable = pin instanceof Pin.Content && !run.builder().seedIsFolder();
    return Node.Mapping.EMPTY
        .with("selection", without(run.builder().seed(), "source"))
        .with(
            "source",
            isTable ? Node.Null.VALUE : without(run.builder().seed().at("source"), "token"))
        .with("path", isTable ? key.substring(key.lastIndexOf('.') + 1) : key)
        .with("pin", pin == null ? Node.Null.VALUE : Pin.SHAPE.write(pin))
        .with("readers", hasOwnReader ? code() : Node.Null.VALUE);
  }

  private Node engine() {
    return ((Node.Mapping) requireNonNull(run.builder().body().node()))
        .without(
            "columns",
            "constraints",
            "model_configs",
            "processors",
            "profilers",
            "seed_config",
            "tool_configs")
        .with(
            "version",
            Node.of(
                distributions().stream()
                    .filter(each -> each.name().equals("data-designer"))
                    .toList(),
                each -> Node.of(each.version())))
        .with("templates", Words.of(settings().jinjaRenderingEngine()))
        .with("pins", backends.otherPins());
  }

  /**
   * A function may call any other, so all of a recipe's code counts for each. A step that takes
   * batches also depends on their size.
   */
  private Node code() {
    RecipeCode recipe = run.plan().builder().recipe();
    return packages()
        .with("recipe", recipe == null ? Node.Null.VALUE : RecipeCode.SHAPE.write(recipe))
        .with("changed", Node.of(List.copyOf(run.changedCode().keySet()), Node::of))
        .with("batch_size", Node.of(settings().bufferSize()));
  }

  private Node.Mapping packages() {
    return Node.Mapping.EMPTY
        .with(
            "installed",
            Node.of(distributions(), each -> Node.of(each.name() + " " + each.version())))
        .with("wheels", Node.of(run.wheels(), Sha256.SHAPE::write));
  }

  private List<Distribution> distributions() {
    return run.plan().client().runtime().distributions();
  }

  private EngineSettings settings() {
    return run.plan().invocation().effectiveRunConfig();
  }

  /** An absent object counts as an empty one. */
  private Node without(Place part, String... keys) {
    return ((Node.Mapping) run.asWritten(part))
        .with(
            "value",
            part.node() instanceof Node.Mapping all ? all.without(keys) : Node.Mapping.EMPTY);
  }

  private static Sha256 digest(Node node) {
    return Sha256.of(Canonical.COMPACT, node);
  }
}
