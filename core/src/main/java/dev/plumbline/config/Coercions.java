package dev.plumbline.config;

import dev.plumbline.document.Node;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Characters;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The loose spellings that Data Designer takes in its run settings, and that nothing else takes.
 */
final class Coercions {
  private static final Pattern WHOLE = Pattern.compile("([-+]?[0-9]++(?:_[0-9]++)*+)(?:\\.0++)?");
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?(?:[0-9]++\\.?[0-9]*+|\\.[0-9]++)(?:[eE][-+]?[0-9]++)?");
  private static final Set<String> TRUE = Set.of("1", "t", "true", "y", "yes", "on");
  private static final Set<String> FALSE = Set.of("0", "f", "false", "n", "no", "off");
  private static final int LONGEST = 400;

  static final Shape<Boolean> BOOLEAN =
      Shapes.respelt(Shapes.BOOLEAN, Coercions::toBoolean, "string", "number");
  static final Shape<Integer> COUNT = integer(Shapes.COUNT);
  static final Shape<Integer> INDEX = integer(Shapes.INDEX);

  private Coercions() {}

  static Shape<Integer> integer(Shape<Integer> shape) {
    return Shapes.respelt(shape, Coercions::toInteger, "string", "boolean");
  }

  static Shape<Double> real(String expectation, double example, DoublePredicate inRange) {
    return Shapes.respelt(
        Shapes.real(expectation, example, inRange), Coercions::toReal, "string", "boolean");
  }

  private static Node toBoolean(Node node) {
    String word = "";
    if (node instanceof Node.Text text) {
      word = text.text().toLowerCase(Locale.ROOT);
    } else if (toInteger(node) instanceof Node.Int number) {
      word = number.digits();
    }
    return TRUE.contains(word) || FALSE.contains(word) ? Node.of(TRUE.contains(word)) : node;
  }

  private static Node toInteger(Node node) {
    if (node instanceof Node.Bool bool) {
      return Node.of(bool.value() ? 1 : 0);
    }
    if (node instanceof Node.Real real && real.value() == Math.rint(real.value())) {
      return integer(new BigDecimal(real.value()).toBigInteger(), node);
    }
    Matcher whole = WHOLE.matcher(numberText(node));
    return whole.matches() ? integer(new BigInteger(whole.group(1).replace("_", "")), node) : node;
  }

  private static Node integer(BigInteger value, Node original) {
    return new Node.Int(value.toString(), value.toString(), original.span());
  }

  private static Node toReal(Node node) {
    if (node instanceof Node.Bool bool) {
      return Node.of(bool.value() ? 1.0 : 0.0);
    }
    String text = node instanceof Node.Int number ? number.digits() : numberText(node);
    String plain = text.replaceAll("(?<=[0-9])_(?=[0-9])", "");
    return DECIMAL.matcher(plain).matches() && Double.isFinite(Double.parseDouble(plain))
        ? new Node.Real(Double.parseDouble(plain), text, node.span())
        : node;
  }

  private static String numberText(Node node) {
    return node instanceof Node.Text text && text.text().length() <= LONGEST
        ? Characters.strip(text.text())
        : "";
  }
}
