package dev.plumbline.config;

import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which records become rows of the dataset.
 *
 * @param rows null if all that pass are kept
 */
public record Keep(
    List<String> where, int tries, List<Unique> unique, List<NotIn> notIn, @Nullable Long rows) {
  public static final Keep ALL = new Keep(List.of(), 1, List.of(), List.of(), null);
  public static final Shape<Keep> SHAPE = Shapes.object(Keep::declare);

  private static final String UNIQUE = "unique";
  private static final int MOST_TRIES = 100;

  /** A record goes if its {@code column} is like that of an earlier record. */
  public record Unique(String column, double similarity) {
    private static final double USUAL_SIMILARITY = 0.8;
    private static final Shape<Unique> SHAPE =
        Shapes.respelt(
            Shapes.object(f ->
                new Unique(
                    f.key("column", Format.TEXT, Unique::column)
                        .doc("The column to compare, or a field such as `pair.question`.")
                        .required(),
                    f.key(
                            "similarity",
                            Shapes.number(
                                "a number from 0.3 to 1",
                                USUAL_SIMILARITY,
                                value -> value >= 0.3 && value <= 1),
                            Unique::similarity)
                        .doc("Texts are alike from this share of common runs of five words.")
                        .orElse(USUAL_SIMILARITY))),
            node ->
                node instanceof Node.Text
                    ? new Node.Mapping(
                        List.of(
                            new Node.Entry("column", new Node.Text("column", node.span()), node)),
                        node.span())
                    : node,
            "string");
  }

  /** A record goes if its {@code column} shares text with a file. */
  public record NotIn(String column, AuthoredPath path, @Nullable String field) {
    private static final Shape<NotIn> SHAPE =
        Shapes.object(f ->
            new NotIn(
                f.key("column", Format.TEXT, NotIn::column)
                    .doc("The column to look up.")
                    .required(),
                f.key("path", AuthoredPath.SHAPE, NotIn::path)
                    .doc(
                        "A Parquet, JSON, JSON Lines, CSV or TSV file, such as a benchmark's test set.")
                    .required(),
                f.key("field", Format.TEXT, NotIn::field)
                    .doc("The file's column. Absent means all its columns.")
                    .orOmit()));
  }

  /**
   * One rule.
   *
   * @param name its place below {@code keep}, such as {@code where[0]}. Records and messages have
   *     this
   * @param text what it says, for people. It has no folder of this machine
   */
  public record Rule(String name, String text) {}

  public boolean keepsAll() {
    return equals(ALL);
  }

  public List<Rule> whereRules() {
    return rules("where", where, condition -> condition.strip().replaceAll("\\s+", " "));
  }

  public List<Rule> notInRules() {
    return rules(
        "not_in",
        notIn,
        each -> each.column + " is not in " + each.path.text().replaceAll(".*/", ""));
  }

  public List<Rule> uniqueRules() {
    return rules(UNIQUE, unique, each -> each.column + " is unique");
  }

  /** Those that a record passes or fails by its own values: {@code where} and {@code not_in}. */
  public List<Rule> ownRules() {
    return Stream.concat(whereRules().stream(), notInRules().stream()).toList();
  }

  public List<Rule> rules() {
    return Stream.concat(ownRules().stream(), uniqueRules().stream()).toList();
  }

  /** What the rule of this name says. */
  public String textOf(String rule) {
    return rules().stream()
        .filter(each -> each.name.equals(rule))
        .map(Rule::text)
        .findFirst()
        .orElse(rule);
  }

  public static boolean isUnique(String rule) {
    return rule.startsWith(UNIQUE);
  }

  private static <T> List<Rule> rules(String key, List<T> items, Function<T, String> text) {
    return IntStream.range(0, items.size())
        .mapToObj(i -> new Rule(key + "[" + i + "]", text.apply(items.get(i))))
        .toList();
  }

  private static Keep declare(Fields<Keep> f) {
    return new Keep(
        f.key("where", Shapes.oneOrMore(Format.STRING, "string"), Keep::where)
            .doc(
                "Conditions that a record must meet, such as `\"{{ verdict.quality.score >= 4 }}\"`.")
            .orEmpty(),
        f.key("tries", Shapes.integer(1, MOST_TRIES), Keep::tries)
            .doc("How often a record is made before `where` or `not_in` filters it.")
            .orElse(1),
        f.key(UNIQUE, Shapes.oneOrMore(Unique.SHAPE, "string", "object"), Keep::unique)
            .doc("Columns in which no two rows may be alike.")
            .orEmpty(),
        f.key("not_in", Shapes.oneOrMore(NotIn.SHAPE, "object"), Keep::notIn)
            .doc("Files whose text must not be in the dataset.")
            .orEmpty(),
        f.key("rows", Shapes.LONG_COUNT, Keep::rows)
            .doc(
                "The dataset has exactly this many rows, and `num_records` is the budget. Absent means all that pass.")
            .orOmit());
  }
}
