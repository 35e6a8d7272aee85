package dev.plumbline.python;

import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PEP 440's version clauses, such as {@code >=1.2}. Pre-releases take part like any version. */
final class Specifier {
  private static final Pattern SYNTAX =
      Pattern.compile("(===|~=|==|!=|<=|>=|<|>)[ \\t]*([^\\s;)]*)");

  private Specifier() {}

  /** A test of a version's text, or empty if the text is not a valid clause. */
  static Optional<Predicate<String>> parse(String clause) {
    Matcher match = SYNTAX.matcher(clause);
    if (!match.matches()) {
      return Optional.empty();
    }
    String operator = match.group(1);
    String operand = match.group(2);
    if (operator.equals("===")) {
      return Optional.of(operand::equalsIgnoreCase);
    }
    boolean wildcard = operand.endsWith(".*");
    return Version.parse(wildcard ? operand.substring(0, operand.length() - 2) : operand)
        .filter(bound -> isLegal(operator, bound, wildcard))
        .map(bound ->
            text ->
                Version.parse(text)
                    .filter(v -> satisfies(v, operator, bound, wildcard))
                    .isPresent());
  }

  private static boolean isLegal(String operator, Version bound, boolean wildcard) {
    if (operator.equals("==") || operator.equals("!=")) {
      return !wildcard || (bound.isFinal() && bound.local() == null);
    }
    return !wildcard
        && bound.local() == null
        && (!operator.equals("~=") || bound.release().size() > 1);
  }

  private static boolean satisfies(
      Version version, String operator, Version bound, boolean wildcard) {
    int order = version.compareTo(bound);
    List<BigInteger> release = bound.release();
    return switch (operator) {
      case "==" ->
          wildcard
              ? version.startsWith(bound.epoch(), release)
              : order == 0 && (bound.local() == null || bound.local().equals(version.local()));
      case "!=" -> !satisfies(version, "==", bound, wildcard);
      case "~=" ->
          order >= 0 && version.startsWith(bound.epoch(), release.subList(0, release.size() - 1));
      case "<=" -> order <= 0;
      case ">=" -> order >= 0;
      // `<2` is not met by 2.0rc1, nor `>1` by 1.0.post1.
      case "<" -> version.compareTo(bound.isPrerelease() ? bound : bound.earliest()) < 0;
      default ->
          order > 0 && !(version.post() != null && version.withoutPost().compareTo(bound) == 0);
    };
  }
}
