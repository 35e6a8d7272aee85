package dev.plumbline.config;

import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import java.util.Optional;

/** A model's weights: a name on the Hub, or a path. */
public record Model(String text) {
  private static final Format FORMAT =
      Format.of("a Hub name without whitespace, or a path", "organisation/model")
          .where(
              text -> isPath(text) ? AuthoredPath.FORMAT.accepts(text) : Format.WORD.accepts(text))
          .advising(Model::advise);
  static final Shape<Model> SHAPE = FORMAT.as(Model::new, Model::text);

  public Model {
    FORMAT.require(text);
  }

  /** Empty for a Hub name. */
  public Optional<AuthoredPath> path() {
    return isPath(text) ? Optional.of(new AuthoredPath(text)) : Optional.empty();
  }

  private static boolean isPath(String text) {
    return text.startsWith("/") || text.startsWith("./") || text.startsWith("../");
  }

  private static Optional<String> advise(String text) {
    return isPath(text)
        ? Optional.of("write it without `//`, `.` or `..` parts, and without `/` at the end")
        : Optional.empty();
  }

  @Override
  public String toString() {
    return text;
  }
}
