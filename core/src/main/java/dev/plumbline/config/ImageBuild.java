package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Memory;
import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The resources of the CPU job that imports an image. */
public record ImageBuild(
    Identifier partition, int cpusPerTask, Memory memory, TimeLimit timeLimit) {
  static final Shape<ImageBuild> SHAPE = Shapes.object(ImageBuild::declare);

  private static ImageBuild declare(Fields<ImageBuild> f) {
    return new ImageBuild(
        f.key("partition", Identifier.SHAPE, ImageBuild::partition)
            .doc("A partition for CPU jobs.")
            .required(),
        f.key("cpus_per_task", Shapes.COUNT, ImageBuild::cpusPerTask).doc("Its CPUs.").required(),
        f.key("memory", Memory.SHAPE, ImageBuild::memory).doc("Its memory.").required(),
        f.key("time_limit", TimeLimit.IN_HOURS, ImageBuild::timeLimit)
            .doc("Its time limit.")
            .required());
  }
}
