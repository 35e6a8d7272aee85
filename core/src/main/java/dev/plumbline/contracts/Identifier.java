package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import java.util.Optional;

/** A name that is safe in a path, a script and a Slurm option. */
public record Identifier(String text) {
  public static final int LONGEST = 128;
  public static final Format FORMAT =
      Format.of("a plain name: a letter or digit, then those or `.`, `_` and `-`", "my-name")
          .matching("[A-Za-z0-9][A-Za-z0-9._-]*")
          .upTo(LONGEST)
          .takingNumbers()
          .advising(Identifier::advise);
  public static final Shape<Identifier> SHAPE = FORMAT.as(Identifier::new, Identifier::text);

  public Identifier {
    FORMAT.require(text);
  }

  private static Optional<String> advise(String text) {
    if (text.contains(",")) {
      return Optional.of("give one name, without a comma");
    }
    String fixed = text.replaceAll("[^A-Za-z0-9._-]+", "-").replaceAll("^[._-]+|-$", "");
    return fixed.isEmpty() || text.contains("://")
        ? Optional.empty()
        : Optional.of("write it like `" + fixed + "`");
  }

  @Override
  public String toString() {
    return text;
  }
}
