package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.text.Characters;
import java.util.OptionalInt;

/**
 * The spelling of ids that are a prefix and a number padded with zeros, like {@code shard-00007}.
 */
public record Numbered(String prefix, int digits) {
  public String of(long number) {
    String text = Long.toString(number);
    return prefix + "0".repeat(Math.max(0, digits - text.length())) + text;
  }

  /** The number, if {@link #of} gives exactly this text for one. */
  public OptionalInt numberOf(String text) {
    try {
      int number = Integer.parseInt(text.substring(Math.min(prefix.length(), text.length())));
      return number >= 0 && of(number).equals(text) ? OptionalInt.of(number) : OptionalInt.empty();
    } catch (NumberFormatException _) {
      return OptionalInt.empty();
    }
  }

  public Format format() {
    return Format.of("`" + prefix + "` and at least " + digits + " digits", of(1))
        .matching(
            prefix + "[0-9]{" + digits + ",}",
            text ->
                text.startsWith(prefix)
                    && text.length() >= prefix.length() + digits
                    && Characters.areDigits(text, prefix.length(), 10));
  }
}
