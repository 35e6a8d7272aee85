package dev.plumbline.runner.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.Numbered;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.state.DataFile;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** Joins Parquet files of one schema by copying their row groups, without decoding a page. */
final class RowGroups {
  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

  private final List<Path> inputs;
  private final FileMetaData first;
  private ByteBuffer buffer = ByteBuffer.allocate(1 << 20);
  private ByteBuffer spare = ByteBuffer.allocate(1 << 20);
  private long groups;
  private long rows;

  private RowGroups(List<Path> inputs, FileMetaData first) {
    this.inputs = inputs;
    this.first = first;
  }

  /** Empty if the schemas differ, or there are too few row groups to give each part one. */
  static Optional<RowGroups> of(List<Path> inputs, int parts) throws IOException {
    RowGroups all = new RowGroups(inputs, footer(inputs.getFirst()));
    for (Path input : inputs) {
      FileMetaData footer = footer(input);
      if (!footer.getSchema().equals(all.first.getSchema())
          || !Objects.equals(footer.getKey_value_metadata(), all.first.getKey_value_metadata())) {
        return Optional.empty();
      }
      all.groups +=
          footer.getRow_groups().stream().filter(group -> group.getNum_rows() > 0).count();
      all.rows += footer.getNum_rows();
    }
    return all.groups >= parts ? Optional.of(all) : Optional.empty();
  }

  /** A part ends at the boundary nearest to its share, or where later parts would be left empty. */
  List<DataFile> write(Path folder, String prefix, int parts) throws IOException {
    List<DataFile> written = new ArrayList<>();
    Part part = new Part(folder, prefix, 0);
    try {
      long rowsDone = 0;
      long groupsLeft = groups;
      for (Path input : inputs) {
        try (FileChannel file = Reads.open(input)) {
          for (RowGroup group :
              footer(input).getRow_groups().stream()
                  .filter(each -> each.getNum_rows() > 0)
                  .toList()) {
            int partsLeft = parts - written.size() - 1;
            boolean isFull =
                rowsDone + group.getNum_rows() / 2.0 > (double) rows * (written.size() + 1) / parts;
            if (partsLeft > 0 && !part.groups.isEmpty() && (isFull || groupsLeft == partsLeft)) {
              written.add(part.finish());
              part = new Part(folder, prefix, written.size());
            }
            part.copy(group, file);
            rowsDone += group.getNum_rows();
            groupsLeft--;
          }
        }
      }
      written.add(part.finish());
      return written;
    } finally {
      part.file.close();
    }
  }

  private final class Part {
    private final String name;
    private final FileChannel file;
    private final MessageDigest digest = Sha256.newDigest();
    private final List<RowGroup> groups = new ArrayList<>();
    private CompletableFuture<Void> hashing = CompletableFuture.completedFuture(null);

    Part(Path folder, String prefix, int index) throws IOException {
      name = new Numbered(prefix + "-", 5).of(index) + ".parquet";
      file =
          FileChannel.open(
              folder.resolve(name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
      append(ByteBuffer.wrap(MAGIC));
    }

    /** Page indexes and Bloom filters are stored outside a row group, and are not copied. */
    void copy(RowGroup group, FileChannel from) throws IOException {
      group.setFile_offset(file.position()).unsetOrdinal();
      for (ColumnChunk chunk : group.getColumns()) {
        ColumnMetaData column = chunk.getMeta_data();
        boolean hasDictionary =
            column.getDictionary_page_offset() > 0
                && column.getDictionary_page_offset() < column.getData_page_offset();
        long start =
            hasDictionary ? column.getDictionary_page_offset() : column.getData_page_offset();
        long shift = file.position() - start;
        copy(from, start, start + column.getTotal_compressed_size());
        column.setData_page_offset(column.getData_page_offset() + shift);
        if (hasDictionary) {
          column.setDictionary_page_offset(start + shift);
        }
        if (column.getType() == Type.BYTE_ARRAY) {
          column.unsetStatistics(); // They are whole values, of up to 4 kB each.
        }
        column.unsetIndex_page_offset();
        column.unsetBloom_filter_offset();
        column.unsetBloom_filter_length();
      }
      groups.add(
          group.setColumns(
              group.getColumns().stream()
                  .map(chunk -> new ColumnChunk(0).setMeta_data(chunk.getMeta_data()))
                  .toList()));
    }

    /**
     * The buffers alternate, because the previous one may still be hashed while the next is read.
     */
    private void copy(FileChannel from, long start, long end) throws IOException {
      for (long at = start; at < end; at += buffer.limit()) {
        ByteBuffer last = buffer;
        buffer = spare;
        spare = last;
        if (from.read(buffer.clear().limit((int) Math.min(buffer.capacity(), end - at)), at) < 0) {
          throw new EOFException("a shard's file became shorter while it was read");
        }
        append(buffer.flip());
      }
    }

    DataFile finish() throws IOException {
      long count = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
      ByteArrayOutputStream footer = new ByteArrayOutputStream();
      Util.writeFileMetaData(first.deepCopy().setRow_groups(groups).setNum_rows(count), footer);
      append(ByteBuffer.wrap(footer.toByteArray()));
      append(
          ByteBuffer.allocate(Integer.BYTES + MAGIC.length)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt(footer.size())
              .put(MAGIC)
              .flip());
      try (file) {
        file.force(true);
        hashing.join();
        return new DataFile(new RelativePath(name), Sha256.of(digest), file.size(), count);
      }
    }

    /** Hashing takes as long as copying, so it has a thread of its own. */
    private void append(ByteBuffer bytes) throws IOException {
      ByteBuffer same = bytes.duplicate();
      hashing.join();
      hashing = CompletableFuture.runAsync(() -> digest.update(same));
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
    }
  }

  /** The files have passed their joins, so their footers are valid. */
  private static FileMetaData footer(Path path) throws IOException {
    try (FileChannel file = Reads.open(path)) {
      ByteBuffer length = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      long tail = file.size() - Integer.BYTES - MAGIC.length;
      file.read(length, tail);
      return Util.readFileMetaData(
          new BufferedInputStream(Channels.newInputStream(file.position(tail - length.getInt(0)))),
          length.getInt(0));
    }
  }
}
