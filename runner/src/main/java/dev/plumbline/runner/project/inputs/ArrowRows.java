package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Counts the rows of an Arrow file or stream from the headers of its batches. The headers are
 * FlatBuffers, as defined in Arrow's {@code Message.fbs} and {@code File.fbs}.
 */
record ArrowRows(Path path, FileChannel file) {
  private static final ByteBuffer FILE_MAGIC = ByteBuffer.wrap("ARROW1".getBytes(UTF_8));
  private static final int MESSAGE_MARKER = -1;
  private static final int PREFIX_BYTES = 8;
  private static final int MOST_HEADER_BYTES = 64 << 20;
  private static final int RECORD_BATCH = 3;
  private static final int BLOCK_BYTES = 24;

  // The numbers of the fields that are read.
  private static final int MESSAGE_TYPE = 1;
  private static final int MESSAGE_HEADER = 2;
  private static final int MESSAGE_BODY_BYTES = 3;
  private static final int BATCH_ROWS = 0;
  private static final int FOOTER_BATCHES = 3;

  static long count(Path path) throws IOException, RunnerException {
    try (FileChannel file = Reads.open(path)) {
      ArrowRows rows = new ArrowRows(path, file);
      return rows.bytes(0, FILE_MAGIC.capacity()).equals(FILE_MAGIC)
          ? rows.ofFile()
          : rows.ofStream();
    } catch (IndexOutOfBoundsException _) {
      throw SeedRows.malformed(path, "Arrow", "a header is damaged");
    }
  }

  /** A stream must have its last, empty message, or else it could be cut between two batches. */
  private long ofStream() throws IOException, RunnerException {
    long rows = 0;
    long position = 0;
    for (ByteBuffer message = message(0); message.hasRemaining(); message = message(position)) {
      rows += rowsOf(message);
      long body = number(message, message.getInt(0), MESSAGE_BODY_BYTES);
      position += PREFIX_BYTES + message.capacity() + Math.clamp(body, 0, file.size());
    }
    return rows;
  }

  private long ofFile() throws IOException, RunnerException {
    long end = file.size() - FILE_MAGIC.capacity();
    if (!bytes(end, FILE_MAGIC.capacity()).equals(FILE_MAGIC)) {
      throw cutShort();
    }
    int length = bytes(end - Integer.BYTES, Integer.BYTES).getInt(0);
    ByteBuffer footer = bytes(end - Integer.BYTES - length, length);
    int field = field(footer, footer.getInt(0), FOOTER_BATCHES);
    int blocks = field + footer.getInt(field);
    long rows = 0;
    for (int i = 0; field > 0 && i < footer.getInt(blocks); i++) {
      rows += rowsOf(message(footer.getLong(blocks + Integer.BYTES + i * BLOCK_BYTES)));
    }
    return rows;
  }

  private ByteBuffer message(long position) throws IOException, RunnerException {
    ByteBuffer prefix = bytes(position, PREFIX_BYTES);
    if (prefix.getInt(0) != MESSAGE_MARKER) {
      throw SeedRows.malformed(path, "Arrow", "it has no header at byte " + position);
    }
    return bytes(position + PREFIX_BYTES, prefix.getInt(Integer.BYTES));
  }

  private static long rowsOf(ByteBuffer message) {
    int root = message.getInt(0);
    if (message.get(field(message, root, MESSAGE_TYPE)) != RECORD_BATCH) {
      return 0;
    }
    int header = field(message, root, MESSAGE_HEADER);
    return Math.max(0, number(message, header + message.getInt(header), BATCH_ROWS));
  }

  private static long number(ByteBuffer buffer, int table, int index) {
    int field = field(buffer, table, index);
    return field == 0 ? 0 : buffer.getLong(field);
  }

  /** The position of a table's field, or 0 if it is absent. */
  private static int field(ByteBuffer buffer, int table, int index) {
    int offsets = table - buffer.getInt(table);
    int entry = Short.BYTES * (2 + index);
    int offset = entry < buffer.getChar(offsets) ? buffer.getChar(offsets + entry) : 0;
    return offset == 0 ? 0 : table + offset;
  }

  private ByteBuffer bytes(long position, int length) throws IOException, RunnerException {
    if (position < 0 || length < 0 || length > MOST_HEADER_BYTES) {
      throw SeedRows.malformed(path, "Arrow", "a header is damaged");
    }
    ByteBuffer buffer = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    while (buffer.hasRemaining()) {
      if (file.read(buffer, position + buffer.position()) < 0) {
        throw cutShort();
      }
    }
    return buffer.flip();
  }

  private RunnerException cutShort() {
    return SeedRows.malformed(path, "Arrow", "it is cut short");
  }
}
