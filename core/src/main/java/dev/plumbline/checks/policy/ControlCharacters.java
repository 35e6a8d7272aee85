package dev.plumbline.checks.policy;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds text in which YAML, JSON or Python has read a backslash, as in LaTeX, as an escape. */
public final class ControlCharacters {
  /**
   * Tabs and line breaks are usual, so they count only before the rest of a common LaTeX command.
   */
  private static final Pattern ESCAPED =
      Pattern.compile(
          "[\\x07\\x08\\x0B\\f][a-zA-Z]+|\\r(?:ight|ho|angle|floor|ceil)[a-z]*|\\t(?:imes|heta|ilde|frac)\\b|\\text[a-z]*(?=\\{)|\\n(?:abla|eq|otin)(?=[ \\\\$])");

  private static final String CHARACTERS = "\007\b\013\f\r\t\n";
  private static final String LETTERS = "abvfrtn";

  private ControlCharacters() {}

  public static void check(Intent intent, Findings findings) {
    if (intent.builder() == null) {
      return;
    }
    for (Place column : intent.builder().columns().items()) {
      Walk.strings(
          column,
          _ -> true,
          (text, place) -> {
            Matcher found = ESCAPED.matcher(text.text());
            if (found.find()) {
              String escape = "\\" + LETTERS.charAt(CHARACTERS.indexOf(found.group().charAt(0)));
              String meant = escape + found.group().substring(1);
              findings
                  .report(
                      Code.CONTROL_CHARACTER,
                      place,
                      "the `{}` of `{}` is read as one control character",
                      escape,
                      meant)
                  .atWord(meant)
                  .help(
                      "write `\\{}`, or use single quotes in YAML, or a raw string in Python",
                      meant);
            }
          });
    }
  }
}
