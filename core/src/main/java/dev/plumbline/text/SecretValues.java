package dev.plumbline.text;

import java.util.Locale;
import java.util.regex.Pattern;

/** Decides from a value's form whether it can be a secret. */
public final class SecretValues {
  private static final int SHORTEST_RANDOM = 8;
  private static final int SHORTEST_KEY = 16;
  private static final int SHORTEST_KEY_OF_ONE_CASE = 20;

  private static final Pattern HARMLESS =
      Pattern.compile(
          "(?i)|[01]|true|false|yes|no|on|off|none|null|empty|dummy|unused|not[-_]?(?:needed|used)"
              + "|(?:bearer |basic |token )?"
              + SecretReference.PATTERN.pattern());

  private static final Pattern PATH = Pattern.compile("\\.{0,2}/[\\w./-]++");

  /** Text that examples use in place of a secret. */
  private static final Pattern EXAMPLE =
      Pattern.compile(
          "(?is)(?:my|your)?[-_]?(?:pass|passwd|password|pwd|secret|token|key|changeme|example)|your[-_].*|x{3,}|[*.…]+");

  /** The start of a variable in a template or script. A password can start the same way. */
  private static final Pattern TEMPLATE_VARIABLE =
      Pattern.compile("(?s)[<{\\[].*|%(?:s|\\(.*|\\w+%)|\\$(?:[{(].*|[A-Z_][A-Z0-9_]*)");

  private static final Pattern SEPARATOR = Pattern.compile("[\\W_]");
  private static final Pattern WORD =
      Pattern.compile(
          ".{0,4}|\\d{1,8}|(?:[A-Z]{1,15}+|[A-Za-z][a-z]{1,14}+(?:[A-Z][a-z]{2,14}+){0,8}+)\\d{0,4}|[xX0]++");

  private SecretValues() {}

  /**
   * Whether the value is an on/off setting, a file's path, a reference, or a word that says there
   * is no key.
   */
  public static boolean isHarmless(String value) {
    return HARMLESS.matcher(value).matches() || (PATH.matcher(value).matches() && isWords(value));
  }

  public static boolean isPlaceholder(String value) {
    return isHarmless(value)
        || EXAMPLE.matcher(value).matches()
        || (TEMPLATE_VARIABLE.matcher(value).matches() && isWords(value));
  }

  public static boolean looksRandom(String value) {
    return value.length() >= SHORTEST_RANDOM
        && !isPlaceholder(value)
        && value.chars().allMatch(character -> character > ' ' && character <= '~')
        && !isWords(value);
  }

  /** Whether it is made of words and numbers, as names and paths are. */
  private static boolean isWords(String value) {
    return SEPARATOR.splitAsStream(value).allMatch(part -> WORD.matcher(part).matches());
  }

  /** Whether the value looks random, and is too long to be an invented example. */
  static boolean looksLikeKey(String value) {
    boolean hasBothCases =
        !value.equals(value.toLowerCase(Locale.ROOT))
            && !value.equals(value.toUpperCase(Locale.ROOT));
    // Neither a call in code nor the address of a contract is a key.
    return value.length() >= (hasBothCases ? SHORTEST_KEY : SHORTEST_KEY_OF_ONE_CASE)
        && looksRandom(value)
        && !value.contains("(")
        && !value.startsWith("0x");
  }
}
