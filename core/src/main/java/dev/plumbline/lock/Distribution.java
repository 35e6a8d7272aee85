package dev.plumbline.lock;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** A Python package that the client's interpreter has installed. */
public record Distribution(String name, String version, @Nullable Sha256 provenanceSha256) {
  public static final Format VERSION =
      Format.of("a version of 1 to 128 characters", "1.0.0")
          .upTo(128)
          .where(text -> !text.isEmpty());
  static final Format NAME =
      Format.of("a normalised package name: lower-case words joined by `-`", "data-designer")
          .upTo(128)
          .matching("[a-z0-9]+(-[a-z0-9]+)*");
  public static final Shape<Distribution> SHAPE = Shapes.object(Distribution::declare);

  private static Distribution declare(Fields<Distribution> f) {
    return new Distribution(
        f.key("name", NAME, Distribution::name).required(),
        f.key("version", VERSION, Distribution::version).required(),
        f.key("provenance_sha256", Sha256.SHAPE, Distribution::provenanceSha256)
            .doc("Identifies a package that came from no index.")
            .orOmit());
  }
}
