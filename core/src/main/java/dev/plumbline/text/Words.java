package dev.plumbline.text;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Builds the sentences of diagnostics, the same way in every locale. */
public final class Words {
  private static final int LONGEST_ARGUMENT = 400;
  private static final int LONGEST_LIST = 12;

  private Words() {}

  /**
   * Puts each argument in the place of a {@code {}}. Arguments often come from users' files, so
   * they are stripped of credentials and control characters, and cut to a readable length.
   */
  public static String fill(String template, Object... arguments) {
    StringBuilder sentence = new StringBuilder();
    int done = 0;
    for (Object argument : arguments) {
      int hole = template.indexOf("{}", done);
      sentence
          .append(template, done, hole)
          .append(safe(argument instanceof Enum<?> constant ? of(constant) : argument.toString()));
      done = hole + 2;
    }
    return sentence.append(template, done, template.length()).toString();
  }

  private static String safe(String text) {
    String shown = Secrets.masked(text);
    if (length(shown) > LONGEST_ARGUMENT) {
      shown = shown.substring(0, shown.offsetByCodePoints(0, LONGEST_ARGUMENT)) + "...";
    }
    return printable(shown);
  }

  /** Replaces each control or invisible code point with one visible code point. */
  public static String printable(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    text.codePoints().forEach(point -> shown.appendCodePoint(visible(point)));
    return shown.toString();
  }

  /** Removes the sequences with which a program colours its output. */
  public static String withoutColours(String text) {
    return text.replaceAll("\033\\[[0-9;]*[A-Za-z]", "");
  }

  private static int visible(int point) {
    if (point < ' ') {
      return 0x2400 + point; // The Control Pictures block.
    }
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          0xFFFD;
      default -> point == 0xA0 ? 0x2423 : point; // A no-break space looks like a plain one.
    };
  }

  /** The length in code points, which is how every limit counts. */
  public static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** How files and messages spell a constant: {@code IF_POSSIBLE} is "if_possible". */
  public static String of(Enum<?> constant) {
    return constant.toString().toLowerCase(Locale.ROOT);
  }

  /** "1 node", "2 nodes". */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** "a, b or c". */
  public static String or(Collection<?> items) {
    return list(items, " or ");
  }

  /** "a, b and c". */
  public static String and(Collection<?> items) {
    return list(items, " and ");
  }

  public static List<String> quoted(Collection<?> names) {
    return names.stream().map(name -> "`" + name + "`").toList();
  }

  private static String list(Collection<?> items, String conjunction) {
    List<String> words = new ArrayList<>();
    items.stream().limit(LONGEST_LIST).forEach(item -> words.add(item.toString()));
    if (items.size() > LONGEST_LIST) {
      words.add((items.size() - LONGEST_LIST) + " more");
    }
    if (words.size() < 2) {
      return String.join("", words);
    }
    String last = words.removeLast();
    return String.join(", ", words) + conjunction + last;
  }

  /** "1h 30m", "45s". */
  public static String duration(long seconds) {
    StringJoiner parts = new StringJoiner(" ").setEmptyValue("0s");
    long[] amounts = {seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60};
    for (int unit = 0; unit < amounts.length; unit++) {
      if (amounts[unit] > 0) {
        parts.add(Long.toString(amounts[unit]) + "dhms".charAt(unit));
      }
    }
    return parts.toString();
  }

  /** "79.2 GiB". */
  public static String gibibytes(long mebibytes) {
    long tenths = Math.round(mebibytes / 102.4);
    return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + " GiB";
  }
}
