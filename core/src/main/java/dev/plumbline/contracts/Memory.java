package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import java.util.Locale;
import java.util.Optional;

/** An amount of memory in Slurm's spelling, such as {@code 80G}. */
public record Memory(String text) {
  private static final Format FORMAT =
      Format.of("a whole number above 0 with a unit: `K`, `M`, `G` or `T`", "80G")
          .matching("[1-9][0-9]*[KMGT]")
          .advising(Memory::advise);
  public static final Shape<Memory> SHAPE = FORMAT.as(Memory::new, Memory::text);

  public Memory {
    FORMAT.require(text);
  }

  /**
   * Rounded up, as Slurm does. An amount too large for a {@code long} gives {@link Long#MAX_VALUE}.
   */
  public long mebibytes() {
    int last = text.length() - 1;
    int power = "KMGT".indexOf(text.charAt(last)) - 1;
    return (long) Math.ceil(Math.scalb(Double.parseDouble(text.substring(0, last)), 10 * power));
  }

  private static Optional<String> advise(String text) {
    String fixed = text.toUpperCase(Locale.ROOT).replace(" ", "").replaceFirst("I?B$", "");
    return FORMAT.accepts(fixed) ? Optional.of("write `" + fixed + "`") : Optional.empty();
  }

  @Override
  public String toString() {
    return text;
  }
}
