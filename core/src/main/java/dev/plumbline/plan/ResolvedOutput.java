package dev.plumbline.plan;

import dev.plumbline.config.Output;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** The merged dataset. */
public record ResolvedOutput(
    AbsolutePath root,
    Output.FileFormat format,
    int partitions,
    Output.@Nullable Layout layout,
    Shaping shaping) {
  private static final Shape<Output.FileFormat> FORMAT = Shapes.choice(Output.FileFormat.values());
  private static final Shape<Output.Layout> LAYOUT = Shapes.choice(Output.Layout.values());
  static final Shape<ResolvedOutput> SHAPE =
      Shapes.object(f ->
          new ResolvedOutput(
              f.key("root", AbsolutePath.SHAPE, ResolvedOutput::root).required(),
              f.key("format", FORMAT, ResolvedOutput::format).required(),
              f.key("partitions", Shapes.COUNT, ResolvedOutput::partitions).required(),
              f.key("layout", LAYOUT, ResolvedOutput::layout).doc("Absent means `flat`.").orOmit(),
              Shaping.declareResolved(f, ResolvedOutput::shaping)));

  public static ResolvedOutput of(Output authored, AbsolutePath root) {
    return new ResolvedOutput(
        root, authored.format(), authored.partitions(), authored.layout(), authored.shaping());
  }

  public Output authored() {
    return new Output(new AuthoredPath(root.text()), format, partitions, layout, shaping);
  }
}
