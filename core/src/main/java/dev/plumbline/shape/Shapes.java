package dev.plumbline.shape;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The shapes that all others are made from. For strings, see {@link Format}. */
public final class Shapes {
  public static final Shape<Boolean> BOOLEAN = new BooleanShape();
  public static final Shape<Integer> COUNT = integer(1, Integer.MAX_VALUE);
  public static final Shape<Integer> INDEX = integer(0, Integer.MAX_VALUE);
  public static final Shape<Long> LONG_COUNT = new IntegerShape(1, Long.MAX_VALUE);
  public static final Shape<Long> LONG_INDEX = new IntegerShape(0, Long.MAX_VALUE);
  public static final Shape<Node.Mapping> ANY_OBJECT = new FreeShape();

  public static final Shape<List<String>> STRINGS = list(Format.STRING);
  public static final Shape<Map<String, String>> STRINGS_BY_NAME =
      map(Format.STRING, Format.STRING);
  public static final Shape<Map<String, Long>> COUNTS_BY_NAME = map(Format.STRING, LONG_INDEX);

  private Shapes() {}

  public static Shape<Integer> integer(int least, int most) {
    return new IntegerShape(least, most).as(Long::intValue, Integer::longValue);
  }

  public static Shape<Double> real(String expectation, double example, DoublePredicate inRange) {
    return new RealShape(expectation, example, inRange);
  }

  /** As {@link #real}, but it may be written as an integer. */
  public static Shape<Double> number(String expectation, double example, DoublePredicate inRange) {
    return respelt(
        real(expectation, example, inRange),
        node ->
            node instanceof Node.Int whole
                ? new Node.Real(whole.value().doubleValue(), whole.text(), whole.span())
                : node);
  }

  /** One of these constants, each spelt as {@link Words#of} spells it. */
  public static <E extends Enum<E>> Shape<E> choice(E[] constants) {
    return new ChoiceShape<>(List.of(constants), Stream.of(constants).map(Words::of).toList());
  }

  public static Shape<String> word(String... words) {
    return new ChoiceShape<>(List.of(words), List.of(words));
  }

  public static <T> Shape<List<T>> list(Shape<T> item) {
    return new ListShape<>(item);
  }

  public static <T> Shape<List<T>> nonEmptyList(Shape<T> item) {
    return list(item, 1, Integer.MAX_VALUE);
  }

  public static <T> Shape<List<T>> list(Shape<T> item, int fewest, int most) {
    return list(item)
        .checked((items, place, findings) -> {
          boolean fits = items.size() >= fewest && items.size() <= most;
          if (!fits) {
            String bound = items.size() < fewest ? "at least " + fewest : "at most " + most;
            findings
                .report(
                    Code.RANGE,
                    place,
                    "{} has {}, but it must have {}",
                    place.name(),
                    Words.count(items.size(), "item"),
                    bound)
                .help("give it {}", bound);
          }
          return fits;
        });
  }

  /** A list, or one item by itself. {@code types} are the item's JSON types. */
  public static <T> Shape<List<T>> oneOrMore(Shape<T> item, String... types) {
    return respelt(
        list(item),
        node ->
            node instanceof Node.Text || node instanceof Node.Mapping
                ? new Node.Sequence(List.of(node), node.span())
                : node,
        types);
  }

  public static <V> Shape<Map<String, V>> map(Format key, Shape<V> value) {
    return new MapShape<>(key, value);
  }

  /** An object with fixed keys, declared by the code that builds its record: see {@link Fields}. */
  public static <R> Shape<R> object(Function<Fields<R>, R> declaration) {
    return new ObjectShape<>(declaration);
  }

  /** Lets the user also write values of these JSON types, which {@code respell} converts. */
  public static <T> Shape<T> respelt(Shape<T> shape, UnaryOperator<Node> respell, String... types) {
    return new Respelt<>(shape, respell, List.of(types));
  }

  /** One of two shapes, chosen by testing the node. */
  public static <T> Shape<T> either(
      Predicate<Node> isFirst, Variant<T, ?> first, Variant<T, ?> second) {
    return new UnionShape<>(
        List.of(first, second), (node, _, _) -> Optional.of(isFirst.test(node) ? first : second));
  }

  /**
   * A value of the first shape if {@code isValue} holds, or else one of the second's tags. A node
   * that is neither is told of both; {@code what} names the first.
   */
  public static <T> Shape<T> valueOrWord(String what, List<Form<T>> values, Variant<T, ?> word) {
    List<String> options =
        Stream.concat(Words.quoted(word.tags()).stream(), Stream.of(what)).toList();
    String expectation = Words.or(options);
    return new UnionShape<>(
        Stream.<Variant<T, ?>>concat(values.stream().map(Form::variant), Stream.of(word)).toList(),
        (node, place, reading) -> {
          for (Form<T> value : values) {
            if (value.fits().test(node)) {
              return Optional.of(value.variant());
            }
          }
          if (!(node instanceof Node.Text text)) {
            reading.mismatch(node, place, expectation, "write " + expectation);
          } else if (word.tags().contains(text.text())) {
            return Optional.of(word);
          } else {
            reading
                .findings()
                .report(Code.CHOICE, place, "{} must be {}", place.name(), expectation)
                .help(
                    "{}",
                    Spelling.didYouMean(text.text(), word.tags()).orElse("write " + expectation));
          }
          return Optional.empty();
        });
  }

  /** A count, or one of the second variant's tags. */
  public static <T> Shape<T> countOrWord(Variant<T, ?> count, Variant<T, ?> word) {
    return valueOrWord(
        "a number",
        List.of(
            new Form<>(
                node -> !(node instanceof Node.Text text) || text.text().matches("[0-9]+"), count)),
        word);
  }

  /** A variant, and the test for the nodes that it reads. */
  public record Form<T>(Predicate<Node> fits, Variant<T, ?> variant) {}

  /**
   * One of several objects, chosen by the word under {@code key}; {@code usage} shows how to write
   * one.
   */
  public static <T> Shape<T> tagged(String key, String usage, List<Variant<T, ?>> variants) {
    List<String> tags = variants.stream().flatMap(variant -> variant.tags().stream()).toList();
    return new UnionShape<>(
        variants,
        (node, place, reading) -> {
          Node tag = node.get(key);
          if (!(node instanceof Node.Mapping)) {
            reading.mismatch(node, place, "an object", usage);
          } else if (tag == null) {
            reading
                .findings()
                .report(Code.MISSING_KEY, place.at(key), "{} has no `{}`", place.name(), key)
                .help("{}", usage);
          } else {
            new ChoiceShape<>(tags, tags).read(tag, place.at(key), reading);
          }
          String word = requireNonNullElse(node.string(key), "");
          return variants.stream().filter(variant -> variant.tags().contains(word)).findFirst();
        });
  }
}
