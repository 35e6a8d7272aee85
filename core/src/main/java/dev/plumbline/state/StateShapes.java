package dev.plumbline.state;

import dev.plumbline.document.Node;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import dev.plumbline.text.Characters;

/** Shapes that several records share. */
final class StateShapes {
  static final Shape<Job> JOB =
      Shapes.either(
          node -> node instanceof Node.Mapping,
          Variant.of(Job.ArrayTask.class, Job.ArrayTask.SHAPE),
          Variant.of(Job.Single.class, Shapes.LONG_COUNT.as(Job.Single::new, Job.Single::jobId)));

  /** A message that is suitable for a log line. */
  static final Shape<String> NOTE =
      Format.of("a line of text, which may be empty", "")
          .upTo(512)
          .where(text -> !Characters.hasControl(text));

  private StateShapes() {}
}
