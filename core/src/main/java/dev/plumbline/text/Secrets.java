package dev.plumbline.text;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the secrets inside one text. Every check and every message uses this one recogniser. */
public final class Secrets {
  private static final int SHORTEST_TOKEN = 20;

  /** Group 1 is the user, which may be an e-mail address, and group 2 is the password. */
  private static final Pattern URL_PASSWORD =
      Pattern.compile(
          "://(?!git@|\\[)([^/?#\\s:\"']{0,256}+):"
              + "([^/?#\\s]{1,512}(?=@)|(?!\\d{1,5}[/?#])[^\\s\"'@]{1,512}+)@(?!sha256:)");

  private static final Pattern URL_USER =
      Pattern.compile("(?i:https?)://([^/?#\\s:@\"']{1,512}+)(?::[^/?#\\s@]{0,512}+)?@");

  /** The prefixes that services give their tokens. Group 1 is what follows. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<![A-Za-z0-9])(?:nvapi-|sk-|sk_live_|hf_|gh[pousr]_|github_pat_|glpat-|gsk_|xai-|tvly-|pplx-|xox[abprs]-"
              + "|npm_|pypi-|AIza|AGE-SECRET-KEY-1)([\\w-]{20,}+)");

  /**
   * AWS key ids, private keys, JSON Web Tokens and Slack webhooks, each with a group of its own.
   */
  private static final Pattern KEY =
      Pattern.compile(
          "\\bA[KS]IA(?![A-Z0-9]{9}EXAMPLE)([A-Z2-7]{16})\\b"
              + "|-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\\s|\\\\n){0,9}+([\\w+/=\\s\\\\]{32,}+)"
              + "|(?<![\\w-])eyJ[\\w-]{8,512}+\\.(eyJ[\\w-]++\\.[\\w-]{8,}+)"
              + "|hooks\\.slack\\.com/services/(T\\w++/B\\w++/\\w{20,}+)");

  private static final Pattern BEARER =
      Pattern.compile("\\b(?:Bearer|BEARER|Basic|bearer(?= \\S++$))\\s++([^\\s\"'\\\\,;]++)");

  /** A login without a scheme, as database drivers and {@code curl -u} take it. */
  private static final Pattern LOGIN =
      Pattern.compile(
          "(?:(?<![\\w./:-])[\\w.-]++:|\\bthin:\\w++/)([^\\s:/@\"']{1,512}+)@(?!sha256:)|(?<!\\S)(?:-u|--user)[ =][^\\s:]++:(\\S++)");

  /** A name, and what joins it to its value: in JSON, YAML, a header, a query or a command line. */
  private static final Pattern NAME =
      Pattern.compile(
          "(?<![\\w.-])(?:([\\w.-]++)(\\\\?[\"']|)[ \\t]*+([:=]|(?<= )is )[ \\t]*+|(--[\\w.-]++)[ \\t]++(?!-))");

  private static final Pattern VALUE =
      Pattern.compile(
          "\\\\?[\"']?(?:(?i:bearer|basic|token) ++)?(\\$\\{[^}\\s]{1,99}+}|[^\\s\"'\\\\,;&}]{1,512}+)");

  /** What a text is for, which decides how much evidence is needed. */
  public enum Context {
    /** It configures something, so a value under a secret's name is a secret. */
    SETTING,
    /** A prompt or other data, which may mention passwords and show examples. */
    PROSE
  }

  /** Why a piece of text is considered a secret. */
  public enum Evidence {
    /** It has the form of a secret, wherever it appears. */
    FORM,
    /** It is the value of a name that suggests a secret. */
    NAME,
    /** It may be a secret, or only an example. */
    DOUBTFUL
  }

  /** A possible secret in a text. {@code name} is the name that it is the value of, or empty. */
  public record Found(int start, int end, String name, Evidence evidence) {}

  private Secrets() {}

  public static List<Found> in(String text, Context context) {
    // Most strings are one short word, and every command checks hundreds of them.
    if (text.length() < SHORTEST_TOKEN
        && text.chars().noneMatch(character -> ":=@".indexOf(character) >= 0 || character <= ' ')) {
      return List.of();
    }
    List<Found> found = new ArrayList<>();
    if (text.contains("@")) {
      inUrls(text, context, found);
    }
    TOKEN
        .matcher(text)
        .results()
        .filter(token -> SecretValues.looksRandom(token.group(1)))
        .forEach(token -> found.add(form(token, 1)));
    KEY.matcher(text).results().forEach(key -> found.add(form(key, matchedGroup(key))));
    for (Matcher bearer = BEARER.matcher(text); bearer.find(); ) {
      // A header's value ends with its token; a sentence about bearer bonds continues after it.
      boolean isHeader =
          context == Context.SETTING
              && !bearer.group().startsWith("Basic")
              && isHeaderValue(text, bearer);
      named("Bearer", bearer, isHeader).ifPresent(found::add);
    }
    LOGIN
        .matcher(text)
        .results()
        .filter(login ->
            context == Context.SETTING
                && SecretValues.looksRandom(login.group(matchedGroup(login))))
        .forEach(login ->
            found.add(
                new Found(
                    login.start(matchedGroup(login)),
                    login.end(matchedGroup(login)),
                    "",
                    Evidence.NAME)));
    underNames(text, context, found);
    return found;
  }

  /** The text with {@code ***} for all that may be a secret. */
  public static String masked(String text) {
    return masked(text, Context.SETTING, "***");
  }

  static String masked(String text, Context context, String mask) {
    BitSet hidden = positions(text, context);
    StringBuilder shown = new StringBuilder();
    int done = 0;
    for (int start; (start = hidden.nextSetBit(done)) >= 0; done = hidden.nextClearBit(start)) {
      shown.append(text, done, start).append(mask);
    }
    return shown.append(text, done, text.length()).toString();
  }

  static BitSet positions(String text) {
    return positions(text, Context.SETTING);
  }

  private static BitSet positions(String text, Context context) {
    BitSet positions = new BitSet();
    in(text, context).forEach(secret -> positions.set(secret.start, secret.end));
    return positions;
  }

  private static void inUrls(String text, Context context, List<Found> found) {
    for (Matcher url = URL_PASSWORD.matcher(text); url.find(); ) {
      if (!SecretValues.isPlaceholder(url.group(2))
          && !(context == Context.PROSE && url.group(2).equals(url.group(1)))) {
        found.add(form(url, 2));
      }
    }
    for (Matcher url = URL_USER.matcher(text); url.find(); ) {
      String user = url.group(1);
      boolean isLogin =
          user.matches("[A-Za-z][a-z0-9._-]{0,14}|[$<{].*") || url.end(1) + 1 < url.end();
      if (SecretValues.looksLikeKey(user) || (context == Context.SETTING && !isLogin)) {
        found.add(form(url, 1));
      }
    }
  }

  private static boolean isHeaderValue(String text, Matcher bearer) {
    int before = bearer.start();
    while (before > 0 && text.charAt(before - 1) == ' ') {
      before--;
    }
    return (before == 0 || ":=\"'".indexOf(text.charAt(before - 1)) >= 0)
        && (bearer.end() == text.length() || text.charAt(bearer.end()) != ' ');
  }

  private static void underNames(String text, Context context, List<Found> found) {
    Matcher value = VALUE.matcher(text);
    for (Matcher match = NAME.matcher(text); match.find(); ) {
      String name = requireNonNullElse(match.group(1), match.group(4));
      if (SecretNames.isSecretName(name) && value.region(match.end(), text.length()).lookingAt()) {
        boolean isVariableOrOption =
            name.startsWith("--") || name.equals(name.toUpperCase(Locale.ROOT));
        // `password: reset` may be a few words of a sentence, unless it is the whole text.
        boolean assigns =
            switch (requireNonNullElse(match.group(3), "=")) {
              case "=" -> true;
              case ":" ->
                  !match.group(2).isEmpty()
                      || SecretNames.isCredentialName(name)
                      || (match.start() == 0 && value.end() == text.length());
              default -> false;
            };
        boolean isSetting =
            context == Context.SETTING
                && assigns
                && (isVariableOrOption || SecretNames.isSecretData(name, value.group(1)));
        if (context == Context.SETTING || SecretNames.hint(name) == SecretNames.Hint.STRONG) {
          named(name, value, isSetting).ifPresent(found::add);
        }
      }
    }
  }

  /** Judges the value in group 1. Outside a setting, the name alone is not enough. */
  private static Optional<Found> named(String name, MatchResult match, boolean isSetting) {
    String value = match.group(1);
    if (isSetting ? SecretValues.isPlaceholder(value) : !SecretValues.looksRandom(value)) {
      return Optional.empty();
    }
    boolean isSure = isSetting || SecretValues.looksLikeKey(value);
    return Optional.of(
        new Found(match.start(1), match.end(1), name, isSure ? Evidence.NAME : Evidence.DOUBTFUL));
  }

  private static int matchedGroup(MatchResult match) {
    return IntStream.rangeClosed(1, match.groupCount())
        .filter(group -> match.start(group) >= 0)
        .findFirst()
        .orElseThrow();
  }

  private static Found form(MatchResult match, int group) {
    return new Found(match.start(group), match.end(group), "", Evidence.FORM);
  }
}
