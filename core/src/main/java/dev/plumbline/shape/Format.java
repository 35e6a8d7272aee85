package dev.plumbline.shape;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.text.Characters;
import dev.plumbline.text.Words;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A string with rules for its spelling. Value types check themselves against the same rules. */
public final class Format implements Shape<String> {
  /** Any string at all. */
  public static final Format STRING = of("a string", "text");

  /** A string that fits on one line of a script or a log. */
  public static final Format TEXT =
      of("a line of text", "text").matching("[^" + Characters.CONTROL + "]+");

  /** Text without whitespace. */
  public static final Format WORD =
      of("text without whitespace", "text")
          .matching("[^" + Characters.CONTROL + Characters.SPACE + "]+");

  private String expectation;
  private String example;
  private @Nullable String regex;
  private Predicate<String> matches = _ -> true;
  private int longest = Integer.MAX_VALUE;
  private Predicate<String> condition = _ -> true;
  private Function<String, Optional<String>> advice = _ -> Optional.empty();
  private boolean takesNumbers;

  private Format(String expectation, String example) {
    this.expectation = expectation;
    this.example = example;
  }

  /** The expectation completes "must be ...". */
  public static Format of(String expectation, String example) {
    return new Format(expectation, example);
  }

  /** The same rules, as the start of a narrower format. */
  public Format describedAs(String newExpectation, String newExample) {
    return with(copy -> {
      copy.expectation = newExpectation;
      copy.example = newExample;
    });
  }

  /**
   * The expression goes into JSON Schemas, so it must use only syntax that JavaScript also
   * supports.
   */
  public Format matching(String expression) {
    return matching(expression, Pattern.compile(expression).asMatchPredicate());
  }

  /** The same, with a faster equivalent test, for values that are checked millions of times. */
  public Format matching(String expression, Predicate<String> equivalent) {
    return with(copy -> {
      copy.regex = expression;
      copy.matches = equivalent;
    });
  }

  public Format upTo(int codePoints) {
    return with(copy -> copy.longest = codePoints);
  }

  public Format where(Predicate<String> more) {
    return with(copy -> copy.condition = condition.and(more));
  }

  /** Gives a better fix than the example for the mistakes that it recognises. */
  public Format advising(Function<String, Optional<String>> newAdvice) {
    return with(copy -> copy.advice = newAdvice);
  }

  /** Accepts an unquoted number as written: the account {@code 0123}, the time {@code 12:00}. */
  public Format takingNumbers() {
    return with(copy -> copy.takesNumbers = true);
  }

  private Format with(Consumer<Format> change) {
    Format copy = new Format(expectation, example);
    copy.regex = regex;
    copy.matches = matches;
    copy.longest = longest;
    copy.condition = condition;
    copy.advice = advice;
    copy.takesNumbers = takesNumbers;
    change.accept(copy);
    return copy;
  }

  public boolean accepts(String text) {
    return !isTooLong(text) && matches.test(text) && condition.test(text);
  }

  /** For constructors, where a bad value is the caller's bug. */
  public void require(String text) {
    if (!accepts(text)) {
      throw new IllegalArgumentException(Words.fill("not {}: {}", expectation, text));
    }
  }

  @Override
  public String read(Node node, Place place, Reading reading) {
    if (node instanceof Node.Scalar scalar && isString(scalar, reading)) {
      String text = scalar.text();
      if (accepts(text)) {
        return text;
      }
      reading
          .findings()
          .report(Code.FORMAT, place, "{} must be {}", place.name(), expectation)
          .help("{}", help(text));
    } else if (node instanceof Node.Scalar scalar && !(node instanceof Node.Null)) {
      boolean quotesHelp = accepts(scalar.text()) || scalar.text().isEmpty();
      reading.mismatch(
          node, place, expectation, quotesHelp ? "put it in quotes" : help(scalar.text()));
    } else {
      reading.mismatch(
          node,
          place,
          expectation,
          node instanceof Node.Mapping
              ? "write one value, in quotes if it starts with `{`"
              : "write one value, such as `" + example + "`");
    }
    return example;
  }

  void readKey(Node.Scalar key, Place place, Reading reading) {
    if (!accepts(key.text()) || !isString(key, reading)) {
      reading
          .findings()
          .report(Code.FORMAT, place, "this key must be {}", expectation)
          .atKey()
          .help("{}", accepts(key.text()) ? "put it in quotes" : help(key.text()));
    }
  }

  private boolean isString(Node.Scalar scalar, Reading reading) {
    boolean isNumber = scalar instanceof Node.Int || scalar instanceof Node.Real;
    return scalar instanceof Node.Text || (isNumber && takesNumbers && reading.isAuthored());
  }

  private boolean isTooLong(String text) {
    return text.length() > longest && Words.length(text) > longest;
  }

  private String help(String text) {
    if (isTooLong(text)) {
      return "shorten it from " + Words.length(text) + " to at most " + longest + " characters";
    }
    if (Characters.hasControl(text)) {
      return "remove the line break, tab or other control character from it";
    }
    if (!text.equals(Characters.strip(text)) && accepts(Characters.strip(text))) {
      return "remove the space at its start or end";
    }
    return advice.apply(text).orElse("write it like `" + example + "`");
  }

  @Override
  public Node write(String value) {
    return Node.of(value);
  }

  @Override
  public String example() {
    return example;
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    Node.Mapping schema =
        takesNumbers && strictness == Strictness.AUTHORED
            ? Schemas.type("string", "number")
            : Schemas.type("string");
    schema = schema.with("title", expectation);
    if (regex != null) {
      schema = schema.with("pattern", "^(?:" + regex + ")$");
    }
    return longest == Integer.MAX_VALUE ? schema : schema.with("maxLength", Node.of(longest));
  }
}
