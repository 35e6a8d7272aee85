package dev.plumbline.text;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises URLs that can be written into a plan. */
public final class WebAddress {
  private static final Pattern PLAIN =
      Pattern.compile(
          "(?i:https?)://(?:\\[\\p{XDigit}*+:[\\p{XDigit}:.]++\\]|[^\\[\\]/:@?#]++)"
              + "(?::0*+(?<port>[0-9]{0,5}+))?(?:/[^?#]*+)?\\??#?");

  private WebAddress() {}

  /**
   * An http(s) URL with a host and a valid port, and no user, query or fragment that could contain
   * a credential.
   */
  public static boolean isPlain(String url) {
    Matcher match = PLAIN.matcher(url);
    return match.matches()
        && url.equals(Characters.firstWord(url))
        && Integer.parseInt("0" + requireNonNullElse(match.group("port"), "")) <= 65_535;
  }
}
