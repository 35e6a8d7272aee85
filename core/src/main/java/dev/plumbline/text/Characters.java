package dev.plumbline.text;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;

/** The classes of characters that the formats name, and their one sort order. */
public final class Characters {
  /** Whitespace as Python defines it, for use inside a regular expression's brackets. */
  public static final String SPACE =
      "\\u0009-\\u000D\\u001C-\\u0020\\u0085\\u00A0\\u1680\\u2000-\\u200A\\u2028\\u2029\\u202F"
          + "\\u205F\\u3000";

  /** The control characters, which text values may not contain. Also for use inside brackets. */
  public static final String CONTROL = "\\u0000-\\u001F\\u007F";

  /** Unlike {@link String#compareTo}, which would put emoji before U+FF5E. */
  public static final Comparator<String> CODE_POINT_ORDER = Characters::compare;

  private static final int[] DIGIT_VALUES = new int[128];

  static {
    Arrays.fill(DIGIT_VALUES, Integer.MAX_VALUE);
    for (int value = 0; value < 16; value++) {
      DIGIT_VALUES[Character.forDigit(value, 16)] = value;
    }
  }

  private Characters() {}

  static boolean isSpace(int point) {
    return Character.isWhitespace(point) || Character.isSpaceChar(point) || point == 0x85;
  }

  public static boolean isControl(int point) {
    return point < ' ' || point == 0x7F;
  }

  public static boolean hasControl(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (isControl(text.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether the text, from {@code start} on, has only ASCII digits of this radix, in lower case.
   */
  public static boolean areDigits(String text, int start, int radix) {
    for (int i = start; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next >= DIGIT_VALUES.length || DIGIT_VALUES[next] >= radix) {
        return false;
      }
    }
    return true;
  }

  /** The part before the first whitespace. */
  public static String firstWord(String text) {
    int end = 0;
    while (end < text.length() && !isSpace(text.charAt(end))) {
      end++;
    }
    return text.substring(0, end);
  }

  public static String strip(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isSpace(text.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** Case folding: going through upper case makes "ß" equal "ss", as Unicode asks. */
  public static String fold(String text) {
    return text.toLowerCase(Locale.ROOT)
        .toUpperCase(Locale.ROOT)
        .toLowerCase(Locale.ROOT)
        .replace('ς', 'σ');
  }

  private static int compare(String left, String right) {
    int shared = Math.min(left.length(), right.length());
    for (int i = 0; i < shared; i++) {
      if (left.charAt(i) != right.charAt(i)) {
        return Integer.compare(left.codePointAt(i), right.codePointAt(i));
      }
    }
    return Integer.compare(left.length(), right.length());
  }
}
