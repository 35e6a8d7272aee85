package dev.plumbline.text;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises credentials, and the names that credentials are kept under. */
public final class Secrets {
  /** Group 1 is a URL's password; group 2 is what follows a well-known token prefix. */
  static final Pattern CREDENTIAL =
      Pattern.compile(
          "://[^/?#\\s:@]*+:([^/?#\\s]+)@|(?<!\\w)(?:nvapi-|sk-|hf_|ghp_)([\\w-]{20,}+)");

  private static final Set<String> SECRET_WORDS =
      Set.of("credential", "credentials", "password", "passwd", "secret", "apikey");
  private static final Set<String> SECRET_ENDINGS = Set.of("auth", "authorization", "key");
  private static final Set<String> BEFORE_DATABASE_KEY =
      Set.of("foreign", "idempotency", "partition", "primary", "sort");

  // In this field a token is more often a piece of text than a credential.
  private static final Set<String> BEFORE_TEXT_TOKEN =
      Set.of(
          "bos", "cls", "eos", "mask", "max", "min", "pad", "per", "prefill", "sep", "stop", "unk");
  private static final Set<String> AFTER_TEXT_TOKEN =
      Set.of("budget", "count", "counts", "id", "ids", "length", "limit", "threshold");

  private Secrets() {}

  /** Whether a variable or flag of this name would hold a secret. */
  public static boolean isSecretName(String name) {
    return isSecret(words(name));
  }

  /** Whether it has one of the words that only ever name a credential. */
  public static boolean isCredentialName(String name) {
    return !Collections.disjoint(words(name), Set.of("apikey", "authorization", "passwd"));
  }

  /**
   * Like {@link #isSecretName}, for a key in data, where {@code primary_key} and its like are
   * harmless.
   */
  public static boolean isSecretKey(String name) {
    List<String> words = words(name);
    int size = words.size();
    boolean databaseKey =
        size > 1
            && words.getLast().equals("key")
            && BEFORE_DATABASE_KEY.contains(words.get(size - 2));
    return !databaseKey && isSecret(words);
  }

  /** Whether the text holds a URL with a password, or something shaped like an API token. */
  public static boolean hasCredential(String text) {
    return CREDENTIAL.matcher(text).find();
  }

  public static String withoutCredentials(String text) {
    StringBuilder shown = new StringBuilder();
    int done = 0;
    for (Matcher match = CREDENTIAL.matcher(text); match.find(); ) {
      int secret = match.start(1) >= 0 ? 1 : 2;
      shown.append(text, done, match.start(secret)).append("***");
      done = match.end(secret);
    }
    return shown.append(text, done, text.length()).toString();
  }

  private static boolean isSecret(List<String> words) {
    for (int i = 0; i < words.size(); i++) {
      if (SECRET_WORDS.contains(words.get(i)) || isAccessToken(words, i)) {
        return true;
      }
    }
    return (words.contains("access") && words.contains("key"))
        || (!words.isEmpty() && SECRET_ENDINGS.contains(words.getLast()));
  }

  private static boolean isAccessToken(List<String> words, int i) {
    return words.get(i).equals("token")
        && !(i > 0 && BEFORE_TEXT_TOKEN.contains(words.get(i - 1)))
        && !(i + 1 < words.size() && AFTER_TEXT_TOKEN.contains(words.get(i + 1)));
  }

  /** Splits {@code clientSecret}, {@code CLIENT_SECRET} and {@code --client-secret} alike. */
  private static List<String> words(String name) {
    StringBuilder spaced = new StringBuilder();
    for (int i = 0; i < name.length(); i++) {
      char next = name.charAt(i);
      if (i > 0 && next >= 'A' && next <= 'Z' && isWordCharacter(name.charAt(i - 1))) {
        spaced.append(' ');
      }
      spaced.append(next);
    }
    String folded = Characters.fold(spaced.toString());
    List<String> words = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= folded.length(); i++) {
      if (i == folded.length() || !isWordCharacter(folded.charAt(i))) {
        if (start < i) {
          words.add(folded.substring(start, i));
        }
        start = i + 1;
      }
    }
    return words;
  }

  private static boolean isWordCharacter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= '0' && character <= '9');
  }
}
