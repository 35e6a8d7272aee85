package dev.plumbline.launch;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Quotes text for a shell, and for Slurm's own parser of {@code #SBATCH} lines. */
public final class Shell {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_@%+=:,./-]+");

  private Shell() {}

  public static String word(Object value) {
    String text = value.toString();
    return PLAIN.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  public static String line(List<String> words) {
    return words.stream().map(Shell::word).collect(Collectors.joining(" "));
  }

  static String directive(String option, Object value) {
    if (value.equals(true)) {
      return "#SBATCH --" + option;
    }
    String text = value.toString();
    return "#SBATCH --"
        + option
        + "="
        + (PLAIN.matcher(text).matches()
            ? text
            : '"' + text.replaceAll("[\\\\\"'#]", "\\\\$0") + '"');
  }
}
