package dev.plumbline.config;

import dev.plumbline.contracts.LocalPath;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** Where a run's builder is: exactly one of the two is set. */
public record BuilderInput(@Nullable LocalPath source, Node.@Nullable Mapping inline) {
  private static final Shape<LocalPath> FILE =
      LocalPath.shape("builder.yaml", ".yaml", ".yml", ".json");
  public static final Shape<BuilderInput> SHAPE = Shapes.object(BuilderInput::declare);

  private static BuilderInput declare(Fields<BuilderInput> f) {
    return new BuilderInput(
        f.key("source", FILE, BuilderInput::source)
            .doc("The builder's file, relative to the run file or absolute.")
            .orNull(),
        f.key("inline", Shapes.ANY_OBJECT, BuilderInput::inline)
            .doc("The builder itself, in place of `source`.")
            .orNull());
  }
}
