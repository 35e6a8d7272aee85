package dev.plumbline.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Knows the secrets of an environment, and removes them from text. The worker gets the same
 * patterns, for what it stores and what it sends to a model.
 *
 * @param secrets the longest first, since one may contain another
 * @param exempt the names and values that are no secrets
 */
public record Scrubber(List<Secret> secrets, List<String> exempt) {
  private static final int SHORTEST_DECLARED = 4;
  private static final int SHORTEST_GUESSED = 8;

  /** A shorter one may be an ordinary word of a row. */
  private static final int SHORTEST_IN_DATA = 12;

  private static final Pattern PLAIN_WORDS = Pattern.compile("[\\p{L} _-]*");
  private static final Pattern SEPARATOR = Pattern.compile("[,;]");
  private static final Pattern ONE_TOKEN = Pattern.compile("[\\w+=.~:-][\\w+/=.~:-]*");
  private static final Pattern NAMES_NO_SECRET =
      Pattern.compile(
          "(?i)(.*_)?(sha\\d*|commit|hash|digest|rev|revision|version|tag|id|name|model|host|hostname|seed|dir|path|file|url)");

  /**
   * One way to find a secret.
   *
   * @param pattern has the same meaning in Java and in Python
   * @param spoilsData whether a row or an answer that has it cannot be stored
   */
  public record Secret(String variable, Pattern pattern, int length, boolean spoilsData) {}

  /**
   * Knows the {@code declared} variables, and each other one that has the name or the form of a
   * secret.
   */
  public static Scrubber of(
      Map<String, String> environment, Collection<String> declared, List<String> exempt) {
    List<Secret> found = new ArrayList<>();
    environment.forEach((name, value) ->
        found.addAll(
            declared.contains(name)
                ? spellings(name, value, SHORTEST_DECLARED)
                : guesses(name, value, exempt)));
    return new Scrubber(List.of(), exempt).with(found);
  }

  /**
   * Adds a variable that the user's code reads or sets. Whatever its name, it is a secret if it
   * looks like a key.
   */
  public Scrubber knowing(String name, String value) {
    boolean isKey =
        SecretValues.looksLikeKey(value)
            && ONE_TOKEN.matcher(value).matches()
            && !NAMES_NO_SECRET.matcher(name).matches()
            && !exempt.contains(name)
            && !exempt.contains(value);
    return with(isKey ? spellings(name, value, SHORTEST_GUESSED) : guesses(name, value, exempt));
  }

  public String scrub(String text) {
    String rest = text;
    for (Secret secret : secrets) {
      rest = secret.pattern.matcher(rest).replaceAll("[secret]");
    }
    // The user's code may also read a key from a file.
    return Secrets.masked(rest, Secrets.Context.PROSE, "[secret]");
  }

  private Scrubber with(List<Secret> more) {
    List<Secret> all = new ArrayList<>(secrets);
    for (Secret secret : more) {
      if (all.stream()
          .noneMatch(known -> known.pattern.pattern().equals(secret.pattern.pattern()))) {
        all.add(secret);
      }
    }
    all.sort(Comparator.comparingInt(Secret::length).reversed().thenComparing(Secret::variable));
    return new Scrubber(List.copyOf(all), exempt);
  }

  private static List<Secret> guesses(String name, String value, List<String> exempt) {
    if (exempt.contains(name) || exempt.contains(value)) {
      return List.of();
    }
    boolean isDoubtful =
        SecretNames.hint(name) == SecretNames.Hint.WEAK
            && (value.startsWith("/") || PLAIN_WORDS.matcher(value).matches());
    Stream<String> parts =
        Secrets.in(value, Secrets.Context.SETTING).stream()
            .map(found -> value.substring(found.start(), found.end()));
    return Stream.concat(
            Stream.of(value).filter(_ -> SecretNames.isSecretSetting(name, value) && !isDoubtful),
            parts)
        .flatMap(secret -> spellings(name, secret, SHORTEST_GUESSED).stream())
        .toList();
  }

  /** A log is scrubbed line by line, so each line of a secret is one. So is each key of a list. */
  private static List<Secret> spellings(String name, String value, int shortest) {
    List<Secret> found = new ArrayList<>();
    Stream<String> keys =
        SEPARATOR
            .splitAsStream(value)
            .map(String::strip)
            .filter(SecretValues::looksLikeKey)
            .filter(ONE_TOKEN.asMatchPredicate());
    for (String line : Stream.concat(value.lines().map(String::strip), keys).distinct().toList()) {
      if (line.length() >= shortest && !line.startsWith("-----")) {
        boolean spoilsData =
            line.length() >= SHORTEST_IN_DATA
                && !(SecretNames.hint(name) == SecretNames.Hint.WEAK
                    && PLAIN_WORDS.matcher(line).matches());
        Stream.concat(Stream.of(line), spoilsData ? inBase64(line) : Stream.empty())
            .map(text ->
                text.codePoints().mapToObj(Scrubber::anyEscapeOf).collect(Collectors.joining()))
            .forEach(pattern ->
                found.add(new Secret(name, Pattern.compile(pattern), line.length(), spoilsData)));
      }
    }
    return found;
  }

  /**
   * As in a header for basic authentication. The text before the secret shifts it by up to two
   * bytes.
   */
  private static Stream<String> inBase64(String secret) {
    byte[] bytes = secret.getBytes(UTF_8);
    return IntStream.range(0, 3)
        .mapToObj(skipped ->
            Base64.getEncoder()
                .encodeToString(
                    Arrays.copyOfRange(
                        bytes, skipped, bytes.length - (bytes.length - skipped) % 3)));
  }

  /**
   * Matches the character as it is, and as URLs, JSON, Python and HTML write it, also one inside
   * another.
   */
  private static String anyEscapeOf(int point) {
    String text = Character.toString(point);
    if (text.matches("[A-Za-z0-9_]")) {
      return text;
    }
    String inUrl = HexFormat.of().withPrefix("%(?:25){0,2}").formatHex(text.getBytes(UTF_8));
    String inJson =
        text.chars()
            .mapToObj(unit -> "\\\\{1,4}u" + HexFormat.of().toHexDigits((char) unit))
            .collect(Collectors.joining());
    String plain = point == ' ' ? "[ +]" : point < 128 ? "\\" + text : text;
    return "(?:\\\\{0,7}" + plain + "|(?i:" + inUrl + "|" + inJson + ")|&#?\\w{2,6};)";
  }
}
