package dev.plumbline.plan;

import dev.plumbline.config.Output;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The merged dataset. */
public record ResolvedOutput(AbsolutePath root, Output.FileFormat format, int partitions) {
  private static final Shape<Output.FileFormat> FORMAT = Shapes.choice(Output.FileFormat.values());
  static final Shape<ResolvedOutput> SHAPE =
      Shapes.object(f ->
          new ResolvedOutput(
              f.key("root", AbsolutePath.SHAPE, ResolvedOutput::root).required(),
              f.key("format", FORMAT, ResolvedOutput::format).required(),
              f.key("partitions", Shapes.COUNT, ResolvedOutput::partitions).required()));

  public static ResolvedOutput of(Output authored, AbsolutePath root) {
    return new ResolvedOutput(root, authored.format(), authored.partitions());
  }
}
