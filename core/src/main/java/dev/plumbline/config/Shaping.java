package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the merge makes of the finished rows.
 *
 * @param expand the template of each column that gets the items of a list
 * @param splitBy empty in a run file that leaves it to the first stage's seed
 */
public record Shaping(
    Map<String, String> expand,
    List<Message> messages,
    Map<String, Double> splits,
    List<String> splitBy,
    Card card,
    List<EarlierStage> earlierStages) {
  /** The split that has all the rows that no other has. */
  public static final String TRAIN = "train";

  public static final Shaping NONE =
      new Shaping(Map.of(), List.of(), Map.of(), List.of(), Card.NONE, List.of());

  public static final Shape<Map<String, String>> EXPAND =
      Shapes.map(
          Format.TEXT,
          Format.of("one expression in double braces that gives a list", "{{ plan.ideas }}")
              .matching("\\s*\\{\\{[\\s\\S]*\\}\\}\\s*"));

  /** With all its parts, as a plan and the worker have it. */
  public static final Shape<Shaping> SHAPE = Shapes.object(f -> declareResolved(f, each -> each));

  /** One turn of a chat. Both parts are templates. */
  public record Message(String role, String content) {
    private static final Shape<Message> SHAPE =
        Shapes.object(f ->
            new Message(
                f.key("role", Format.TEXT, Message::role)
                    .doc("Such as `system`, `user` or `assistant`.")
                    .required(),
                f.key("content", Format.STRING, Message::content)
                    .doc("A template, such as `\"{{ answer }}\"`.")
                    .required()));
  }

  /** What only the author can say in a dataset card. */
  public record Card(
      @Nullable String license,
      @Nullable String description,
      List<String> tags,
      List<String> language) {
    public static final Card NONE = new Card(null, null, List.of(), List.of());
    private static final Shape<Card> SHAPE =
        Shapes.object(f ->
            new Card(
                f.key(
                        "license",
                        Format.of("one of the Hub's license ids, in lower case", "apache-2.0")
                            .matching("[a-z0-9][a-z0-9.+_-]*"),
                        Card::license)
                    .doc("Its id on the Hub, such as `apache-2.0`.")
                    .orOmit(),
                f.key("description", Format.STRING, Card::description)
                    .doc("The card's first paragraphs, in Markdown.")
                    .orOmit(),
                f.key("tags", Shapes.oneOrMore(Format.TEXT, "string"), Card::tags)
                    .doc("Tags for the Hub's search.")
                    .omitIf(List.of()),
                f.key(
                        "language",
                        Shapes.oneOrMore(
                            Format.of(
                                    "a language's code of two or three letters, in lower case",
                                    "en")
                                .matching("[a-z]{2,3}|multilingual|code"),
                            "string"),
                        Card::language)
                    .doc("Codes such as `en`.")
                    .omitIf(List.of())));
  }

  /** A stage whose rows have led to this run's seed. The dataset card describes it. */
  public record EarlierStage(Identifier name, RunId runId, boolean isReviewed) {
    private static final Shape<EarlierStage> SHAPE =
        Shapes.object(f ->
            new EarlierStage(
                f.key("name", Identifier.SHAPE, EarlierStage::name).required(),
                f.key("run_id", RunId.SHAPE, EarlierStage::runId).required(),
                f.key("is_reviewed", Shapes.BOOLEAN, EarlierStage::isReviewed)
                    .doc("Whether a file has replaced its rows.")
                    .required()));
  }

  /** False if the dataset has the shards' rows as they are. */
  public boolean changesRows() {
    return !expand.isEmpty() || !messages.isEmpty() || !splits.isEmpty();
  }

  public boolean lacksSplitBy() {
    return !splits.isEmpty() && splitBy.isEmpty();
  }

  /** With {@code train} first. Empty for a dataset that is not split. */
  public List<String> splitNames() {
    return splits.isEmpty()
        ? List.of()
        : Stream.concat(Stream.of(TRAIN), splits.keySet().stream().sorted()).toList();
  }

  public Shaping with(Map<String, String> lists, List<EarlierStage> earlier) {
    return new Shaping(lists, messages, splits, splitBy, card, earlier);
  }

  public Shaping splittingBy(List<String> columns) {
    return new Shaping(expand, messages, splits, columns, card, earlierStages);
  }

  /** The keys of a run file's {@code output}. */
  static <R> Shaping declare(Fields<R> f, Function<R, Shaping> in) {
    return new Shaping(
        Map.of(),
        f.key("messages", Shapes.list(Message.SHAPE), in.andThen(Shaping::messages))
            .doc("Adds the column `messages`, which has each row as a chat.")
            .omitIf(List.of()),
        f.key(
                "splits",
                Shapes.map(
                    Format.of("a name of lower-case letters, digits and `_`", "test")
                        .matching("[a-z][a-z0-9_]*"),
                    Shapes.number(
                        "a share above 0 and below 1, such as 0.05",
                        0.05,
                        share -> share > 0 && share < 1)),
                in.andThen(Shaping::splits))
            .doc("Shares, such as `{test: 0.05}`. The other rows are `train`.")
            .omitIf(Map.of()),
        f.key("split_by", Shapes.oneOrMore(Format.TEXT, "string"), in.andThen(Shaping::splitBy))
            .doc(
                "Rows with the same values in these columns get the same split. Default: the columns of the first stage's seed.")
            .omitIf(List.of()),
        f.key("card", Card.SHAPE, in.andThen(Shaping::card))
            .doc("For the dataset card.")
            .omitIf(Card.NONE),
        List.of());
  }

  /** Those keys, and the parts that come from elsewhere. */
  public static <R> Shaping declareResolved(Fields<R> f, Function<R, Shaping> in) {
    return declare(f, in)
        .with(
            f.key("expand", EXPAND, in.andThen(Shaping::expand)).omitIf(Map.of()),
            f.key(
                    "earlier_stages",
                    Shapes.list(EarlierStage.SHAPE),
                    in.andThen(Shaping::earlierStages))
                .omitIf(List.of()));
  }
}
