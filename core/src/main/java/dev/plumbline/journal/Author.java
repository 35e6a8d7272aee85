package dev.plumbline.journal;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import org.jspecify.annotations.Nullable;

/**
 * The process that began something, told apart from any that later has its number.
 *
 * @param job the Slurm job that it runs in, if any
 */
public record Author(String host, long pid, long startTicks, @Nullable Long job) {
  static final Shape<Author> SHAPE = Shapes.object(Author::declare);

  public static final RecordFormat<Author> FORMAT = RecordFormat.of("process", Author::declare);

  private static Author declare(Fields<Author> f) {
    return new Author(
        f.key("host", Format.STRING, Author::host).required(),
        f.key("pid", Shapes.LONG_INDEX, Author::pid).required(),
        f.key("start_ticks", Shapes.LONG_INDEX, Author::startTicks).required(),
        f.key("job", Shapes.LONG_COUNT, Author::job).orNull());
  }
}
