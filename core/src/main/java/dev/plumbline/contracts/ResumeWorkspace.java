package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The folder that keeps a shard's work from one attempt to the next. */
public record ResumeWorkspace(AbsolutePath path) {
  public static final Shape<ResumeWorkspace> SHAPE =
      Shapes.object(f ->
          new ResumeWorkspace(f.key("path", AbsolutePath.SHAPE, ResumeWorkspace::path).required()));
}
