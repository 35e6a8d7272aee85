package dev.plumbline.runner.store;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.ParquetFooter;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.FileFacts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.function.LongConsumer;

/** Reads a whole data file once for its digest, and then reads its footer. */
final class DataFiles {
  /** Small enough to stay in the processor's cache between the read and the hash. */
  private static final int BUFFER_BYTES = 1 << 17;

  private DataFiles() {}

  /** Reads only the footer, if the file has not changed since it was last hashed. */
  static FileFacts inspect(Path path, String name, ResultCache cache) throws IOException {
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
      return new FileFacts.Regular(
          name,
          file.size(),
          cache.digest(path, Code.FILE_DIGEST),
          ParquetFooter.read(file, file.size()));
    } catch (RunnerException exception) {
      throw new IOException(exception.reason(), exception);
    }
  }

  static FileFacts inspect(Path path, String name, LongConsumer progress) throws IOException {
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
      MessageDigest digest = Sha256.newDigest();
      ByteBuffer buffer = ByteBuffer.allocate(Math.clamp(file.size(), 1, BUFFER_BYTES));
      long size = 0;
      for (int read; (read = file.read(buffer.clear())) >= 0; size += read) {
        digest.update(buffer.array(), 0, read);
        progress.accept(read);
      }
      return new FileFacts.Regular(name, size, Sha256.of(digest), ParquetFooter.read(file, size));
    }
  }
}
