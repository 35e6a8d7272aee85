package dev.plumbline.text;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Guesses which known name a mistyped one was meant to be. */
public final class Spelling {
  private static final int LONGEST_NAME = 200;

  private Spelling() {}

  /** "did you mean `x`?" for a near miss; else the known names after {@code otherwise}. */
  public static String suggest(String written, Collection<String> known, String otherwise) {
    return didYouMean(written, known)
        .orElseGet(() -> otherwise + " " + Words.or(Words.quoted(known)));
  }

  public static Optional<String> didYouMean(String written, Collection<String> known) {
    return closest(written, known)
        .filter(name -> !name.equals(written))
        .map(name -> "did you mean `" + name + "`?");
  }

  /** The nearest name within a few edits, ignoring case; the first one on a tie. */
  public static Optional<String> closest(String written, Collection<String> known) {
    if (written.length() > LONGEST_NAME) {
      return Optional.empty();
    }
    String plain = plain(written);
    String best = null;
    int fewest = Math.clamp(written.length() / 3, 1, 3) + 1;
    for (String name : known) {
      if (Math.abs(name.length() - written.length()) < fewest) {
        int edits = edits(plain, plain(name));
        if (edits < fewest) {
          best = name;
          fewest = edits;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /** The only name that has all the words of the written one, or whose words it all has. */
  public static Optional<String> sharingWords(String written, Collection<String> known) {
    List<String> words = List.of(plain(written).split("_", -1));
    List<String> matches = new ArrayList<>();
    for (String name : known) {
      List<String> others = List.of(plain(name).split("_", -1));
      if (others.containsAll(words) || (others.size() > 1 && words.containsAll(others))) {
        matches.add(name);
      }
    }
    return matches.size() == 1 ? Optional.of(matches.getFirst()) : Optional.empty();
  }

  private static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replace('-', '_').replace(' ', '_');
  }

  /** Edit distance in which swapping two neighbours counts as one edit. */
  private static int edits(String from, String to) {
    int[][] cost = new int[from.length() + 1][to.length() + 1];
    for (int i = 0; i <= from.length(); i++) {
      for (int j = 0; j <= to.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replace = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && from.charAt(i - 1) == to.charAt(j - 2)
            && from.charAt(i - 2) == to.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[from.length()][to.length()];
  }
}
