package dev.plumbline.servers;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and edits one item of a command line. */
public final class Arguments {
  private static final Pattern TOKENS = Pattern.compile("([0-9]{1,12}(?:\\.[0-9]{1,3})?)([kKmM]?)");

  private static final Pattern REPOSITORY = Pattern.compile("(-[\\w-]+=)?\\w[\\w.-]*/\\w[\\w.:-]*");

  private Arguments() {}

  static boolean mayNameRepository(String argument) {
    return REPOSITORY.matcher(argument).matches();
  }

  /** Text that does not start like a path may be a name on the Hub. */
  public static boolean startsLikePath(String text) {
    return text.startsWith("/") || (text + "/").startsWith("./") || (text + "/").startsWith("../");
  }

  /** A number of tokens: {@code 1k} is 1000, and {@code 1K} is 1024. */
  public static Optional<Long> tokens(String text) {
    Matcher length = TOKENS.matcher(text);
    if (!length.matches()) {
      return Optional.empty();
    }
    int unit =
        switch (length.group(2)) {
          case "k" -> 1000;
          case "K" -> 1 << 10;
          case "m" -> 1_000_000;
          case "M" -> 1 << 20;
          default -> 1;
        };
    return Optional.of(
        new BigDecimal(length.group(1)).multiply(BigDecimal.valueOf(unit)).longValue());
  }

  /** Replaces a value at the end of an argument, or else inside its JSON. */
  public static String replace(String argument, String value, String replacement) {
    return argument.endsWith(value)
        ? argument.substring(0, argument.length() - value.length()) + replacement
        : argument.replace(quoted(value), quoted(replacement));
  }

  private static String quoted(String text) {
    return Canonical.COMPACT.text(Node.of(text)).strip();
  }
}
