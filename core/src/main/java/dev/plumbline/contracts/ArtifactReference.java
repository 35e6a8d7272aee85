package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** A file, and the digest that its bytes must have. */
public record ArtifactReference(AbsolutePath path, Sha256 sha256) {
  public static final Shape<ArtifactReference> SHAPE =
      Shapes.object(f ->
          new ArtifactReference(
              f.key("path", AbsolutePath.SHAPE, ArtifactReference::path).required(),
              f.key("sha256", Sha256.SHAPE, ArtifactReference::sha256).required()));

  @Override
  public String toString() {
    return path + " (" + sha256 + ")";
  }
}
