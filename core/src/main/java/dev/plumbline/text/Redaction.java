package dev.plumbline.text;

import static java.util.Objects.requireNonNullElse;

import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds what may be a secret in a line of source from the text alone, so that it also works on a
 * file that does not parse. When unsure, it hides the text.
 */
public final class Redaction {
  /** A key or a flag, with what separates it from its value. */
  private static final Pattern NAME =
      Pattern.compile(
          "(?<![\\w.-])(?:([\\w.-]++)\\\\?[\"']?\\s*+[:=]|(--[\\w.-]++)[\"']?\\s*+,?)\\s*+");

  private static final Pattern HARMLESS_VALUE =
      Pattern.compile(
          "null\\b|[\"']?\\$\\{secret:\\w++}[\"']?(?![^\\s,}\\]])|\\{ ?type: secret, environment: [A-Z_]++ ?\\}");
  private static final Pattern URL_USER_OR_QUERY =
      Pattern.compile("://(?:([^/\\s]*)@)?[^?\\s]*+(?:\\?([^\\s\"']++))?");
  private static final Pattern LEADING_KEY =
      Pattern.compile("[\\s-]*+(?:\"?(?:type|value|environment)\"?:\\s)?");
  private static final Pattern TRAILING_FLAG =
      Pattern.compile("(?<![\\w.-])(--[\\w.-]++)[\"']?,?\\s*+(?:#.*)?$");

  private Redaction() {}

  /**
   * The positions in {@code line} to hide.
   *
   * @param above the lines before it, nearest first
   */
  public static BitSet hidden(String line, List<String> above) {
    BitSet hidden = Secrets.positions(line);
    hideGroups(URL_USER_OR_QUERY.matcher(line), hidden);
    for (Matcher name = NAME.matcher(line); name.find(); ) {
      if (namesSecret(name, line)) {
        hidden.set(name.end(), valueEnd(line, name.end()));
      }
    }
    if (followsSecretFlag(above) || isNestedInSecret(line, above)) {
      Matcher key = LEADING_KEY.matcher(line);
      hidden.set(key.lookingAt() ? key.end() : 0, line.length());
    }
    return hidden;
  }

  private static void hideGroups(Matcher match, BitSet hidden) {
    while (match.find()) {
      for (int group = 1; group <= match.groupCount(); group++) {
        if (match.start(group) >= 0) {
          hidden.set(match.start(group), match.end(group));
        }
      }
    }
  }

  private static boolean namesSecret(Matcher name, String line) {
    return SecretNames.isSecretName(requireNonNullElse(name.group(1), name.group(2)))
        && !HARMLESS_VALUE.matcher(line).region(name.end(), line.length()).lookingAt();
  }

  /** After the closing quote of a quoted value; else the end of the line. */
  private static int valueEnd(String line, int start) {
    if (line.startsWith("\"", start)) {
      for (int i = start + 1; i < line.length(); i += line.charAt(i) == '\\' ? 2 : 1) {
        if (line.charAt(i) == '"') {
          return i + 1;
        }
      }
    }
    return line.length();
  }

  private static boolean followsSecretFlag(List<String> above) {
    for (String line : above) {
      if (!isBlank(line)) {
        Matcher flag = TRAILING_FLAG.matcher(line);
        return flag.find() && SecretNames.isSecretName(flag.group(1));
      }
    }
    return false;
  }

  private static boolean isNestedInSecret(String line, List<String> above) {
    // A `value:` line belongs to the binding above it, however badly it is indented.
    boolean stray = line.strip().startsWith("value");
    int depth = stray ? Integer.MAX_VALUE : depth(line);
    for (String outer : above) {
      if (!isBlank(outer) && depth(outer) < depth) {
        depth = depth(outer);
        Matcher name = NAME.matcher(outer);
        if (name.find() && namesSecret(name, outer)) {
          return true;
        }
      }
    }
    return false;
  }

  private static int depth(String line) {
    int depth = 0;
    while (depth < line.length() && " \t-".indexOf(line.charAt(depth)) >= 0) {
      depth++;
    }
    return depth;
  }

  private static boolean isBlank(String line) {
    return line.isBlank() || line.strip().startsWith("#");
  }
}
