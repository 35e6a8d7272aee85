package dev.plumbline.text;

import java.util.regex.Pattern;

/** Tells from a value's look whether it can be a secret. */
public final class SecretValues {
  private static final int SHORTEST_RANDOM = 8;
  private static final int SHORTEST_KEY = 16;

  private static final Pattern HARMLESS =
      Pattern.compile(
          "(?i)|[01]|true|false|yes|no|on|off|none|null|empty|dummy|unused|not[-_]?(?:needed|used)"
              + "|(?:bearer |basic |token )?"
              + SecretReference.PATTERN.pattern()
              + "|\\.{0,2}/[\\w./-]+\\.[a-z]{2,4}");

  /** What stands for a secret in an example, a template or a script. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "(?is)(?:my|your)?[-_]?(?:pass|passwd|password|pwd|secret|token|key|changeme|example)"
              + "|your[-_].*|x{3,}|[*.…]+|[<{\\[%].*|\\$(?:[{(].*|(?-i:[A-Z][A-Z0-9_]*))");

  private static final Pattern SEPARATOR = Pattern.compile("[\\W_]");
  private static final Pattern WORD =
      Pattern.compile(
          ".{0,4}|\\d{1,8}|(?:[A-Z]{1,15}+|[A-Za-z][a-z]{1,14}+(?:[A-Z][a-z]{2,14}+){0,8}+)\\d{0,4}|[xX0]++");

  private SecretValues() {}

  /** Whether it is a switch, a file's path, a reference, or a word that says there is no key. */
  public static boolean isHarmless(String value) {
    return HARMLESS.matcher(value).matches();
  }

  public static boolean isPlaceholder(String value) {
    return isHarmless(value) || PLACEHOLDER.matcher(value).matches();
  }

  /** Whether it is not made of words and numbers, as names and sentences are. */
  static boolean looksRandom(String value) {
    return value.length() >= SHORTEST_RANDOM
        && !isPlaceholder(value)
        && value.chars().allMatch(character -> character > ' ' && character <= '~')
        && !SEPARATOR.splitAsStream(value).allMatch(part -> WORD.matcher(part).matches());
  }

  /** Whether it is also too long to be an example that someone made up. */
  static boolean looksLikeKey(String value) {
    return value.length() >= SHORTEST_KEY && looksRandom(value);
  }
}
