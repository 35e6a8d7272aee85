package dev.plumbline.config;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.text.Characters;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * A glob over whole host names, in any case: {@code *}, {@code ?}, {@code [a-z]}, {@code [!a-z]}.
 */
public record HostPattern(String glob) {
  private static final Pattern BRACKETS = Pattern.compile("(?:[^\\[\\]/]++|\\[[^\\[\\]/]++\\])++");
  private static final Format FORMAT =
      Format.WORD
          .describedAs(
              "a host name pattern without `/` or whitespace, and with paired brackets",
              "login*.example.org")
          .where(glob -> BRACKETS.matcher(glob).matches());
  static final Shape<HostPattern> SHAPE = FORMAT.as(HostPattern::new, HostPattern::glob);

  public HostPattern {
    FORMAT.require(glob);
  }

  /** Backtracks only to the latest star, so no pattern takes exponential time as a regex could. */
  public boolean matches(String hostname) {
    int[] pattern = Characters.fold(glob).codePoints().toArray();
    int[] host = Characters.fold(Characters.strip(hostname)).codePoints().toArray();
    int at = 0;
    int afterStar = -1;
    int starEnd = 0;
    for (int i = 0; i < host.length; ) {
      if (at < pattern.length && pattern[at] == '*') {
        afterStar = ++at;
        starEnd = i;
      } else if (at < pattern.length && accepts(pattern, at, host[i])) {
        at = elementEnd(pattern, at);
        i++;
      } else if (afterStar >= 0) {
        at = afterStar;
        i = ++starEnd;
      } else {
        return false;
      }
    }
    return Arrays.stream(pattern, at, pattern.length).allMatch(point -> point == '*');
  }

  private static boolean accepts(int[] pattern, int at, int point) {
    if (pattern[at] != '[') {
      return pattern[at] == '?' || pattern[at] == point;
    }
    int close = elementEnd(pattern, at) - 1;
    boolean negated = pattern[at + 1] == '!' && at + 2 < close;
    for (int i = at + (negated ? 2 : 1); i < close; i++) {
      int low = pattern[i];
      if (i + 2 < close && pattern[i + 1] == '-') {
        i += 2;
      }
      if (low <= point && point <= pattern[i]) {
        return !negated;
      }
    }
    return negated;
  }

  private static int elementEnd(int[] pattern, int at) {
    int end = at;
    while (pattern[at] == '[' && pattern[end] != ']') {
      end++;
    }
    return end + 1;
  }

  @Override
  public String toString() {
    return glob;
  }
}
