package dev.plumbline.shape;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import java.math.BigInteger;

/** An integer between two bounds. */
record IntegerShape(long least, long most) implements Shape<Long> {
  private static final int LONGEST_LONG = 20;

  @Override
  public Long read(Node node, Place place, Reading reading) {
    if (!(node instanceof Node.Int number)) {
      reading.mismatch(node, place, expectation(), help(node));
      return least;
    }
    reading.noteSurprise(node, place);
    BigInteger value = number.value();
    String shown = number.digits().length() > LONGEST_LONG ? "far beyond that" : number.digits();
    boolean tooSmall = value.compareTo(BigInteger.valueOf(least)) < 0;
    if (!tooSmall && value.compareTo(BigInteger.valueOf(most)) <= 0) {
      return value.longValue();
    }
    Code code = least == most ? Code.CHOICE : tooSmall || isBounded() ? Code.RANGE : Code.TOO_LARGE;
    String bound = least == most ? "" : tooSmall ? "at least " : "at most ";
    long limit = tooSmall ? least : most;
    reading
        .findings()
        .report(code, place, "{} must be {}{}, but it is {}", place.name(), bound, limit, shown)
        .help(
            least == most && !tooSmall
                ? "write {}, or upgrade Plumbline if a newer release wrote this file"
                : least == most ? "write {}" : tooSmall ? "write {} or more" : "write {} or less",
            limit);
    return least;
  }

  private boolean isBounded() {
    return most < Integer.MAX_VALUE;
  }

  private String expectation() {
    if (least == most) {
      return "the integer " + least;
    }
    return "an integer from " + least + (isBounded() ? " to " + most : "");
  }

  private String help(Node node) {
    if (node instanceof Node.Text text && text.text().matches("0|[1-9][0-9]{0,18}")) {
      return "remove the quotes";
    }
    if (node instanceof Node.Text text && text.text().matches("[0-9].{0,30}")) {
      return "write all its digits, with no leading zero, comma, unit or exponent, as in 1_000_000";
    }
    return node instanceof Node.Real
        ? "write a whole number, without a decimal point"
        : "write a whole number, such as " + least;
  }

  @Override
  public Node write(Long value) {
    return Node.of(value);
  }

  @Override
  public Long example() {
    return least;
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return Schemas.type("integer")
        .with("title", expectation())
        .with("minimum", Node.of(least))
        .with("maximum", Node.of(most));
  }
}
