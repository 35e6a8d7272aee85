package dev.plumbline.text;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Decides from the name of a variable, option or key whether its value is a secret. */
public final class SecretNames {
  /** These also match at the end of a word, as in {@code PGPASSWORD}. */
  private static final List<String> SECRET_WORDS =
      List.of(
          "accesskey",
          "accesstoken",
          "apikey",
          "apitoken",
          "authtoken",
          "credential",
          "credentials",
          "dbpass",
          "jwt",
          "pgpass",
          "sshpass",
          "passphrase",
          "passwd",
          "password",
          "privatekey",
          "secret",
          "secretkey");

  private static final Set<String> BEFORE_SECRET_KEY =
      Set.of(
          "access",
          "account",
          "api",
          "app",
          "auth",
          "client",
          "encryption",
          "license",
          "master",
          "private",
          "signing",
          "subscription");
  private static final Set<String> AMBIGUOUS_ENDINGS =
      Set.of("cookie", "key", "keys", "pass", "pat", "pw", "pwd", "sig", "signature");
  private static final Set<String> BEFORE_HARMLESS_ENDING =
      Set.of(
          "backward",
          "cache",
          "first",
          "foreign",
          "forward",
          "multi",
          "second",
          "single",
          "two",
          "idempotency",
          "partition",
          "primary",
          "public",
          "sort");

  /** A name with one of these endings says where a secret is, or describes it. */
  private static final Set<String> HARMLESS_ENDINGS =
      Set.of(
          "column",
          "dir",
          "endpoint",
          "env",
          "field",
          "file",
          "length",
          "name",
          "path",
          "policy",
          "type",
          "url",
          "var");

  // In LLM work, "token" more often means a piece of text than a credential.
  private static final Set<String> BEFORE_TEXT_TOKEN =
      Set.of(
          "answer",
          "bos",
          "continuation",
          "page",
          "cls",
          "end",
          "eos",
          "first",
          "image",
          "last",
          "mask",
          "max",
          "min",
          "next",
          "pad",
          "per",
          "prefill",
          "sep",
          "special",
          "start",
          "stop",
          "think",
          "unk");
  private static final Set<String> AFTER_TEXT_TOKEN =
      Set.of("budget", "count", "counts", "id", "ids", "limit", "threshold", "usage");

  private static final Pattern SWITCH =
      Pattern.compile("--(?:allow|disable|enable|no|require|skip|use)-.*");
  private static final Pattern WORD = Pattern.compile("[a-z]++");
  private static final Pattern CAMEL_CASE_BOUNDARY = Pattern.compile("(?<=[a-z0-9])(?=[A-Z])");

  /** How strongly a name suggests a secret. */
  enum Hint {
    NONE,
    /** May or may not name a secret: {@code DB_PASS} does, and {@code output_key} does not. */
    WEAK,
    STRONG
  }

  private SecretNames() {}

  /** Whether a variable, option or header of this name would hold a secret. */
  public static boolean isSecretName(String name) {
    return hint(name) != Hint.NONE;
  }

  /** Whether the name contains a word that always means a credential. */
  public static boolean isCredentialName(String name) {
    return !Collections.disjoint(words(name), Set.of("apikey", "authorization", "passwd"));
  }

  /** Whether this value of a variable, option or header is a secret. */
  public static boolean isSecretSetting(String name, String value) {
    return isSecretName(name) && !SecretValues.isHarmless(value);
  }

  /** The same for a key in data, where a name that ends in {@code key} is common. */
  public static boolean isSecretData(String key, String value) {
    return switch (hint(key)) {
      case NONE -> false;
      case WEAK -> SecretValues.looksRandom(value);
      case STRONG -> !SecretValues.isHarmless(value);
    };
  }

  static Hint hint(String name) {
    List<String> words = words(name);
    if (words.isEmpty()
        || SWITCH.matcher(name).matches()
        || HARMLESS_ENDINGS.contains(words.getLast())) {
      return Hint.NONE;
    }
    if (IntStream.range(0, words.size()).anyMatch(i -> isSecretWord(words, i))
        || Set.of("auth", "authorization").contains(words.getLast())) {
      return Hint.STRONG;
    }
    return AMBIGUOUS_ENDINGS.contains(words.getLast())
            && !follows(BEFORE_HARMLESS_ENDING, words, words.size() - 1)
        ? Hint.WEAK
        : Hint.NONE;
  }

  private static boolean isSecretWord(List<String> words, int i) {
    return switch (words.get(i)) {
      case "key", "keys" -> follows(BEFORE_SECRET_KEY, words, i);
      case "token" ->
          !follows(BEFORE_TEXT_TOKEN, words, i)
              && !(i + 1 < words.size() && AFTER_TEXT_TOKEN.contains(words.get(i + 1)));
      default -> SECRET_WORDS.stream().anyMatch(words.get(i)::endsWith);
    };
  }

  private static boolean follows(Set<String> others, List<String> words, int i) {
    return i > 0 && others.contains(words.get(i - 1));
  }

  /** Splits {@code clientSecret}, {@code CLIENT_SECRET_2} and {@code --client-secret} alike. */
  private static List<String> words(String name) {
    return WORD.matcher(Characters.fold(CAMEL_CASE_BOUNDARY.matcher(name).replaceAll(" ")))
        .results()
        .map(MatchResult::group)
        .toList();
  }
}
