package dev.plumbline.text;

import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code ${secret:NAME}} in a text: a job puts the value of that variable in its place. */
public final class SecretReference {
  public static final Pattern PATTERN = Pattern.compile("\\$\\{secret:([A-Za-z_][A-Za-z0-9_]*+)}");

  private SecretReference() {}

  /** The variables that a text refers to. */
  public static List<String> variablesIn(String text) {
    return PATTERN.matcher(text).results().map(reference -> reference.group(1)).toList();
  }

  /** Whether the text contains something that looks like a reference but is malformed. */
  public static boolean isMisspelt(String text) {
    return replace(text, _ -> "").replace(" ", "").toLowerCase(Locale.ROOT).contains("${secret:");
  }

  public static String replace(String text, UnaryOperator<String> valueOf) {
    return PATTERN
        .matcher(text)
        .replaceAll(reference -> Matcher.quoteReplacement(valueOf.apply(reference.group(1))));
  }
}
