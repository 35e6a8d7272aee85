package dev.plumbline.runner.system;

import static java.util.Objects.requireNonNull;

import dev.plumbline.state.FileFacts;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.StringJoiner;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** Reads the row count and schema from the end of a Parquet file. */
public final class ParquetFooter {
  private static final int MAGIC = 0x31524150; // "PAR1", read as little-endian.
  private static final int TAIL_BYTES = 8;
  private static final int BUFFER_BYTES = 1 << 16;

  private ParquetFooter() {}

  public static FileFacts.Footer read(FileChannel file, long size) throws IOException {
    long room = size - TAIL_BYTES - Integer.BYTES;
    if (room < 0 || bytes(file, 0, Integer.BYTES).getInt() != MAGIC) {
      return new FileFacts.NoFooter("it does not start like a Parquet file");
    }
    ByteBuffer tail = bytes(file, size - TAIL_BYTES, TAIL_BYTES);
    int length = tail.getInt();
    if (tail.getInt() != MAGIC) {
      return new FileFacts.NoFooter("it does not end like a Parquet file, so it may be cut short");
    }
    if (length <= 0 || length > room) {
      return new FileFacts.NoFooter("it gives the footer an impossible length");
    }
    try {
      InputStream footer = Channels.newInputStream(file.position(size - TAIL_BYTES - length));
      return parse(new BufferedInputStream(new Unchecked(footer), BUFFER_BYTES), length);
    } catch (UncheckedIOException failure) {
      throw requireNonNull(failure.getCause());
    }
  }

  private static FileFacts.Footer parse(InputStream footer, int length) {
    try {
      // Row groups are skipped, and no length inside the footer may exceed the footer's own.
      FileMetaData metadata = Util.readFileMetaData(footer, true, null, null, length);
      if (metadata.getSchemaSize() > 0 && metadata.isSetNum_rows()) {
        // The first element is the root, whose name depends only on the writer.
        return new FileFacts.Parquet(
            metadata.getNum_rows(),
            metadata.getSchema().stream().skip(1).map(ParquetFooter::describe).toList());
      }
    } catch (UncheckedIOException failure) {
      throw failure;
    } catch (IOException | RuntimeException | StackOverflowError _) {
      // Thrift throws any of these on invalid bytes.
    }
    return new FileFacts.NoFooter("its footer cannot be decoded");
  }

  /** Gets the error of a disk past Thrift, which would report it like invalid bytes. */
  private static final class Unchecked extends FilterInputStream {
    Unchecked(InputStream stream) {
      super(stream);
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      try {
        return in.read(into, offset, length);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }

    @Override
    public int available() {
      return 0;
    }
  }

  private static String describe(SchemaElement field) {
    StringJoiner facts = new StringJoiner(" ", "`" + field.getName() + "` (", ")");
    facts.add(String.valueOf(field.getRepetition_type()));
    facts.add(
        field.isSetType() ? field.getType().toString() : "group of " + field.getNum_children());
    if (field.isSetType_length()) {
      facts.add(field.getType_length() + " long");
    }
    if (field.isSetLogicalType()) {
      facts.add(String.valueOf(field.getLogicalType().getFieldValue()).replace("()", ""));
    } else if (field.isSetConverted_type()) {
      facts.add(
          field.getConverted_type()
              + (field.isSetPrecision()
                  ? " " + field.getPrecision() + "," + field.getScale()
                  : ""));
    }
    return facts.toString();
  }

  private static ByteBuffer bytes(FileChannel file, long position, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    while (buffer.hasRemaining()) {
      if (file.read(buffer, position + buffer.position()) < 0) {
        throw new EOFException("it became shorter while it was read");
      }
    }
    return buffer.flip();
  }
}
