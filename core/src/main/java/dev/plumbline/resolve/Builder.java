package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Place;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives access to the parts of a Data Designer builder, which is parsed but never bound to types.
 */
public record Builder(Place root) {
  public static final String WRAPPER = "data_designer";

  private static final Pattern BUILT_IN_COLUMN =
      Pattern.compile(
          "llm-(?:text|code|structured|judge)|embedding|image|expression|sampler|seed-dataset|validation");
  private static final Set<String> SEEDS_ON_DISK =
      Set.of("local", "directory", "file_contents", "agent_rollout");

  /** The configuration itself, with or without the wrapper around it. */
  public Place body() {
    return root.at(WRAPPER).isWritten() ? root.at(WRAPPER) : root;
  }

  public Place columns() {
    return body().at("columns");
  }

  public Place models() {
    return body().at("model_configs");
  }

  public Place seed() {
    return body().at("seed_config");
  }

  public Place seedPath() {
    return seed().at("source", "path");
  }

  public boolean seedIsOnDisk() {
    String type = requireNonNullElse(seed().at("source", "seed_type").string(), "local");
    // A plugin's seed is on disk if its path says so.
    return SEEDS_ON_DISK.contains(type)
        || (!type.equals("hf") && seedPath().spelling().startsWith("/"));
  }

  /** Whether Data Designer itself reads the seed, and not a plugin. */
  public boolean seedIsBuiltIn() {
    String type = requireNonNullElse(seed().at("source", "seed_type").string(), "local");
    return SEEDS_ON_DISK.contains(type) || type.equals("hf");
  }

  /** Whether the seed is a folder of documents, as opposed to a table. */
  public boolean seedIsFolder() {
    return seedIsOnDisk()
        && !requireNonNullElse(seed().at("source", "seed_type").string(), "local").equals("local");
  }

  /** The configuration as a job loads it, with its seed at this path. */
  public Node.Mapping withSeed(AbsolutePath path) {
    Node.Mapping config = (Node.Mapping) requireNonNull(body().node());
    if (!(seed().node() instanceof Node.Mapping seed)) {
      return config;
    }
    Node.Mapping source =
        seedIsFolder() && seed.get("source") instanceof Node.Mapping written
            ? written
            : Node.Mapping.EMPTY.with("seed_type", "local");
    return config.with("seed_config", seed.with("source", source.with("path", path.text())));
  }

  /** The model configs that have an alias, by that alias, in order. */
  public Map<String, Place> modelsByAlias() {
    return byName(models(), "alias");
  }

  /** Whether Data Designer itself makes the column, and not a function or a plugin. */
  public static boolean isBuiltInColumn(Place column) {
    return BUILT_IN_COLUMN.matcher(column.at("column_type").spelling()).matches();
  }

  /** Whether the column is one of Data Designer's that send chat requests. */
  public static boolean chats(Place column) {
    return isBuiltInColumn(column) && column.at("column_type").spelling().startsWith("llm-");
  }

  public static boolean chatsWith(Place column, String alias) {
    return chats(column) && column.at("model_alias").spelling().equals(alias);
  }

  public static boolean isBuiltInProcessor(Place processor) {
    return processor.at("processor_type").spelling().matches("drop_columns|schema_transform");
  }

  public List<Place> processors() {
    return body().at("processors").items();
  }

  /** Of the columns and processors, from which the column graph follows. */
  public Sha256 stepsDigest() {
    return Sha256.of(
        Canonical.COMPACT,
        Node.of(
            List.of(columns(), body().at("processors")),
            part -> requireNonNullElse(part.node(), Node.Null.VALUE)));
  }

  /** Of all that the builder says about its seed. */
  public Sha256 seedDigest() {
    return Sha256.of(Canonical.COMPACT, requireNonNullElse(seed().node(), Node.Null.VALUE));
  }

  /** Whether a column or a processor is a plugin's, or a function. */
  public boolean hasPlugins() {
    return !columns().items().stream().allMatch(Builder::isBuiltInColumn)
        || !processors().stream().allMatch(Builder::isBuiltInProcessor);
  }

  /** Whether a column or a processor comes from a plugin's package, and not from the recipe. */
  public boolean hasInstalledPlugins() {
    return !columns().items().stream()
            .allMatch(column ->
                isBuiltInColumn(column) || column.at("column_type").spelling().equals("custom"))
        || !processors().stream().allMatch(Builder::isBuiltInProcessor);
  }

  /** Whether anything uses this model. A plugin may use a model without naming it. */
  public boolean uses(String alias) {
    return hasPlugins()
        || Stream.of(columns(), body().at("profilers"))
            .flatMap(list -> list.items().stream())
            .anyMatch(user -> alias.equals(user.at("model_alias").string()));
  }

  /** {@code chat-completion}, {@code embedding} or {@code image}. */
  public String generationType(String alias) {
    String declared =
        modelsByAlias()
            .getOrDefault(alias, Place.nowhere())
            .at("inference_parameters", "generation_type")
            .spelling();
    boolean embeds =
        columns().items().stream()
            .anyMatch(column ->
                column.at("column_type").spelling().equals("embedding")
                    && column.at("model_alias").spelling().equals(alias));
    return embeds
        ? "embedding"
        : declared.equals("embedding") || declared.equals("image") ? declared : "chat-completion";
  }

  /** The token limit on a model's answers. Data Designer also accepts a number in quotes. */
  public Optional<Long> maxTokens(String alias) {
    return wholeNumber(
        modelsByAlias()
            .getOrDefault(alias, Place.nowhere())
            .at("inference_parameters", "max_tokens"));
  }

  /** What Data Designer reads as an integer: {@code 9000}, {@code "9000"} or {@code 9000.0}. */
  public static Optional<Long> wholeNumber(Place place) {
    if (place.node() instanceof Node.Int whole) {
      return Optional.of(whole.value().min(BigInteger.valueOf(Long.MAX_VALUE)).longValue());
    }
    String text = place.spelling().strip().replace("_", "");
    return text.matches("[0-9]{1,18}(?:\\.0*)?")
        ? Optional.of(Long.parseLong(text.replaceFirst("\\..*", "")))
        : Optional.empty();
  }

  /** The first item of a list to have each string under {@code key}, in order. */
  public static Map<String, Place> byName(Place list, String key) {
    Map<String, Place> named = new LinkedHashMap<>();
    for (Place item : list.items()) {
      String name = item.at(key).string();
      if (name != null) {
        named.putIfAbsent(name, item);
      }
    }
    return named;
  }
}
