package dev.plumbline.runner.saved;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Keep;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.keep.Texts;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.ReadTexts;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;

/** Reads what {@code keep.unique} compares from saved values, into a file that has no name. */
public final class SavedTexts implements Texts.Store {
  private final FileChannel file;
  private long end;

  private SavedTexts(FileChannel file) {
    this.file = file;
  }

  /**
   * The file is in {@code folder}, and takes about 8 bytes for each word. A later use of the result
   * throws {@link UncheckedIOException} if the file fails.
   */
  public static Texts read(PythonWorker worker, Keep keep, List<Segment> segments, Path folder)
      throws RunnerException {
    if (keep.unique().isEmpty()) {
      return Texts.inMemory();
    }
    try {
      Path name = Folders.make(folder).resolve(".texts." + UUID.randomUUID() + ".tmp");
      Texts texts =
          new Texts(
              new SavedTexts(
                  FileChannel.open(
                      name,
                      StandardOpenOption.CREATE_NEW,
                      StandardOpenOption.READ,
                      StandardOpenOption.WRITE,
                      StandardOpenOption.DELETE_ON_CLOSE)));
      if (!segments.isEmpty()) {
        worker
            .follow(
                ReadTexts.COMMAND,
                new ReadTexts(segments, keep.unique().stream().map(Keep.Unique::column).toList()),
                event -> add((FromWorker.Texts) event, texts))
            .orElseThrow(fault ->
                RunnerException.of(Code.UNAVAILABLE, "{}", fault.message())
                    .help("{}", fault.help()));
      }
      return texts;
    } catch (IOException failure) {
      throw RunnerException.unwritable(folder, failure);
    } catch (UncheckedIOException failure) {
      throw RunnerException.unwritable(folder, requireNonNull(failure.getCause()));
    }
  }

  /** If two segments have the same record, the first counts. */
  private static void add(FromWorker.Texts some, Texts all) {
    for (int i = 0; i < some.records().size(); i++) {
      if (!all.has(some.records().get(i))) {
        all.put(some.records().get(i), some.texts().get(i));
      }
    }
  }

  @Override
  public long add(long[] numbers) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Integer.BYTES + numbers.length * Long.BYTES).putInt(numbers.length);
    bytes.asLongBuffer().put(numbers);
    long handle = end;
    try {
      for (bytes.rewind(); bytes.hasRemaining(); ) {
        end += file.write(bytes, end);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return handle;
  }

  @Override
  public long[] get(long handle) {
    long[] numbers = new long[read(handle, Integer.BYTES).getInt()];
    read(handle + Integer.BYTES, numbers.length * Long.BYTES).asLongBuffer().get(numbers);
    return numbers;
  }

  private ByteBuffer read(long position, int count) {
    ByteBuffer bytes = ByteBuffer.allocate(count);
    try {
      while (bytes.hasRemaining()) {
        if (file.read(bytes, position + bytes.position()) < 0) {
          throw new EOFException("a temporary file was cut short");
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return bytes.flip();
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException _) {
      // Nothing in it is needed any more.
    }
  }
}
