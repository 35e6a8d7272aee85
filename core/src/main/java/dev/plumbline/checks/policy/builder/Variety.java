package dev.plumbline.checks.policy.builder;

import static java.util.Objects.requireNonNull;

import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Place;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Bounds how many different rows a builder can make. When in doubt, there is no bound. */
final class Variety {
  private static final double UNBOUNDED = Double.POSITIVE_INFINITY;

  /** Stands for every name that is no column of the builder. */
  private static final String SEED = "";

  private final Map<String, Place> columns;
  private final Predicate<String> repeatsAnswers;
  private final double seedRows;

  /**
   * @param repeatsAnswers whether an alias always gives one prompt the same answer
   * @param seedRows the most rows of the seed that are used
   */
  Variety(Builder builder, Predicate<String> repeatsAnswers, long seedRows) {
    this.columns = Builder.byName(builder.columns(), "name");
    this.repeatsAnswers = repeatsAnswers;
    if (builder.hasPlugins()) {
      // An unknown name may be a further column of a function or a plugin.
      this.seedRows = UNBOUNDED;
    } else if (builder.seed().isSet()) {
      this.seedRows = (double) seedRows;
    } else {
      this.seedRows = 1;
    }
  }

  /**
   * The columns that the dataset is made for: a model's answers, or without those its judgements.
   */
  List<Place> answers() {
    List<Place> all = columns.values().stream().filter(Builder::chats).toList();
    List<Place> written = all.stream().filter(each -> !type(each).equals("llm-judge")).toList();
    return written.isEmpty() ? all : written;
  }

  /** The most combinations of values that these columns can have. */
  double of(List<Place> chosen) {
    Set<String> sources = new LinkedHashSet<>();
    Deque<String> open =
        new ArrayDeque<>(chosen.stream().map(each -> each.at("name").spelling()).toList());
    while (!open.isEmpty()) {
      String name = open.remove();
      String source = ColumnCycles.producer(name, columns.keySet());
      if (sources.add(columns.containsKey(source) ? source : SEED) && columns.containsKey(source)) {
        open.addAll(inputs(requireNonNull(columns.get(source))));
      }
    }
    return sources.stream()
        .mapToDouble(
            name -> name.equals(SEED) ? seedRows : choices(requireNonNull(columns.get(name))))
        .reduce(1, (a, b) -> a * b);
  }

  /** Whether any column can differ between two records of one seed row. */
  boolean differsWithinASeedRow() {
    return columns.values().stream().anyMatch(column -> choices(column) > 1);
  }

  /** Whether a function or a plugin may ask a model for answers that vary. */
  boolean hasOtherAnswers(Set<String> aliases) {
    return columns.values().stream().anyMatch(column -> !Builder.isBuiltInColumn(column))
        && !aliases.stream().allMatch(repeatsAnswers);
  }

  /** The most values that the column can have for the same inputs. */
  private double choices(Place column) {
    if (Stream.of("prompt", "system_prompt", "expr")
        .anyMatch(key -> TemplateVariables.atMost(column.at(key).spelling()).contains("random"))) {
      return UNBOUNDED;
    }
    if (Builder.chats(column)) {
      return repeatsAnswers.test(column.at("model_alias").spelling())
              && !column.at("tool_alias").isSet()
          ? 1
          : UNBOUNDED;
    }
    return switch (type(column)) {
      case "expression", "embedding", "validation" -> 1;
      case "sampler" -> samples(column);
      default -> UNBOUNDED;
    };
  }

  private static double samples(Place sampler) {
    if (sampler.at("conditional_params").node() instanceof Node.Mapping conditions
        && !conditions.entries().isEmpty()) {
      return UNBOUNDED;
    }
    Place values = sampler.at("params", "values");
    return switch (sampler.at("sampler_type").spelling()) {
      case "bernoulli" -> 2;
      case "category" -> values.items().isEmpty() ? UNBOUNDED : values.items().size();
      case "subcategory" ->
          values.node() instanceof Node.Mapping groups
              ? groups.entries().stream()
                  .mapToDouble(group -> Math.max(1, values.at(group.name()).items().size()))
                  .max()
                  .orElse(UNBOUNDED)
              : UNBOUNDED;
      default -> UNBOUNDED;
    };
  }

  private static List<String> inputs(Place column) {
    List<String> names = new ArrayList<>();
    Stream.of(
            column.at("prompt"),
            column.at("system_prompt"),
            column.at("expr"),
            column.at("skip", "when"))
        .forEach(template -> names.addAll(TemplateVariables.atMost(template.spelling())));
    Stream.of(
            Stream.of(column.at("target_column"), column.at("params", "category")),
            column.at("target_columns").items().stream(),
            column.at("multi_modal_context").items().stream().map(each -> each.at("column_name")))
        .flatMap(each -> each)
        .filter(Place::isSet)
        .forEach(name -> names.add(name.spelling()));
    return names;
  }

  private static String type(Place column) {
    return column.at("column_type").spelling();
  }
}
