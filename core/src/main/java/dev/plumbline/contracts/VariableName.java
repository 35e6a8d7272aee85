package dev.plumbline.contracts;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import java.util.stream.Stream;

/** The name of an environment variable. */
public record VariableName(String text) {
  public static final Format FORMAT =
      Format.of("a variable's name: letters, digits and `_`, with no digit first", "MY_VARIABLE")
          .matching("[A-Za-z_][A-Za-z0-9_]*");
  public static final Shape<VariableName> SHAPE =
      FORMAT.checked(VariableName::isNotAKey).as(VariableName::new, VariableName::text);

  public VariableName {
    FORMAT.require(text);
  }

  /** Users sometimes paste the key itself instead of the name of its variable. */
  private static boolean isNotAKey(String text, Place place, Findings findings) {
    boolean looksRandom =
        text.length() >= 32
            && (Stream.of(".*[a-z].*", ".*[A-Z].*", ".*[0-9].*").allMatch(text::matches)
                || text.matches("[^_]*[0-9][^_]*"));
    if (looksRandom) {
      findings.conceal(place);
    }
    if (looksRandom && findings.isValid(place)) {
      findings
          .report(
              Code.CREDENTIAL, place, "this looks like a key, and not like the name of a variable")
          .help("export the key as a variable, and write that variable's name here");
    }
    return !looksRandom;
  }

  @Override
  public String toString() {
    return text;
  }
}
