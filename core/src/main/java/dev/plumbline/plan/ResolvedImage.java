package dev.plumbline.plan;

import dev.plumbline.config.ImageReference;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The image that a run file's reference resolved to when the lock was made. */
public record ResolvedImage(ImageReference authoredRef, LockedImage locked) {
  static final Shape<ResolvedImage> SHAPE =
      Shapes.object(f ->
          new ResolvedImage(
              f.key("authored_ref", ImageReference.SHAPE, ResolvedImage::authoredRef).required(),
              LockedImage.declare(f, ResolvedImage::locked)));
}
