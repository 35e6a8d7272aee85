package dev.plumbline.journal;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the process that started an action, even if a later process reuses its pid.
 *
 * @param job the Slurm job that it runs in, if any
 */
public record ProcessId(String host, long pid, long startTicks, @Nullable Long job) {
  static final Shape<ProcessId> SHAPE = Shapes.object(ProcessId::declare);

  public static final RecordFormat<ProcessId> FORMAT =
      RecordFormat.of("process", ProcessId::declare);

  private static ProcessId declare(Fields<ProcessId> f) {
    return new ProcessId(
        f.key("host", Format.STRING, ProcessId::host).required(),
        f.key("pid", Shapes.LONG_INDEX, ProcessId::pid).required(),
        f.key("start_ticks", Shapes.LONG_INDEX, ProcessId::startTicks).required(),
        f.key("job", Shapes.LONG_COUNT, ProcessId::job).orNull());
  }
}
