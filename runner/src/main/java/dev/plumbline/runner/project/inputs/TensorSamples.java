package dev.plumbline.runner.project.inputs;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A digest of the start, the middle and the end of each tensor in a file of weights. Lock files
 * contain the result, so this algorithm must never change.
 */
final class TensorSamples {
  private static final int SAMPLE_BYTES = 4096;
  private static final int PARTS_WITHOUT_HEADER = 256;
  private static final int GGUF_MAGIC = 0x46554747;
  private static final int GGUF_STRING = 8;
  private static final int GGUF_ARRAY = 9;
  private static final List<Integer> GGUF_BYTES_BY_TYPE =
      List.of(1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8);

  private TensorSamples() {}

  static Sha256 digest(Path path) throws RunnerException {
    try (FileChannel file = Reads.open(path)) {
      long size = file.size();
      List<Long> tensors =
          path.toString().endsWith(".gguf") ? ggufStarts(file) : safetensorsStarts(file);
      // A file of another format is cut into equal parts.
      long[] starts =
          (tensors.isEmpty()
                  ? LongStream.range(0, PARTS_WITHOUT_HEADER)
                      .map(part -> size / PARTS_WITHOUT_HEADER * part)
                  : tensors.stream().mapToLong(Long::longValue))
              .filter(start -> start >= 0 && start <= size)
              .sorted()
              .distinct()
              .toArray();
      MessageDigest digest = Sha256.newDigest();
      digest.update(
          LocalModel.bytes(
              file, 0, starts.length == 0 ? 0 : Math.min(starts[0], LocalModel.LARGEST_JSON)));
      for (int i = 0; i < starts.length; i++) {
        long end = i + 1 < starts.length ? starts[i + 1] : size;
        // One read has the end of the tensor before and the start of this one.
        digest.update(around(file, starts[i]));
        digest.update(around(file, (starts[i] + end) / 2));
      }
      digest.update(around(file, size));
      return Sha256.of(digest);
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.MODEL_FILES, path, failure);
    }
  }

  private static ByteBuffer around(FileChannel file, long position) throws IOException {
    return LocalModel.bytes(file, Math.max(0, position - SAMPLE_BYTES), 2L * SAMPLE_BYTES);
  }

  /** Empty if the file has no such header. */
  private static List<Long> safetensorsStarts(FileChannel file) throws IOException {
    long length =
        file.size() < Long.BYTES
            ? 0
            : LocalModel.bytes(file, 0, Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).getLong();
    if (length < 2
        || length > LocalModel.LARGEST_JSON
        || !(Json.parse(LocalModel.bytes(file, Long.BYTES, length).array()).orElse(null)
            instanceof Node.Mapping tensors)) {
      return List.of();
    }
    return tensors.entries().stream()
        .flatMap(tensor -> Json.items(tensor.value().get("data_offsets")).stream().limit(1))
        .map(offset -> Long.BYTES + length + Json.number(offset))
        .toList();
  }

  /** Empty if the file has no such header. */
  private static List<Long> ggufStarts(FileChannel file) throws IOException {
    ByteBuffer header =
        LocalModel.bytes(file, 0, LocalModel.LARGEST_JSON).order(ByteOrder.LITTLE_ENDIAN);
    try {
      if (header.getInt() != GGUF_MAGIC || header.getInt() < 2) {
        return List.of();
      }
      long tensors = header.getLong();
      long alignment = 32;
      for (long settings = header.getLong(); settings > 0; settings--) {
        String key = StandardCharsets.UTF_8.decode(take(header, header.getLong())).toString();
        int type = header.getInt();
        if (key.equals("general.alignment")) {
          alignment = header.getInt(header.position());
        }
        skipValue(header, type);
      }
      List<Long> offsets = new ArrayList<>();
      for (long tensor = 0; tensor < tensors; tensor++) {
        skipValue(header, GGUF_STRING);
        skip(
            header, (long) header.getInt() * Long.BYTES + Integer.BYTES); // Its sizes and its type.
        offsets.add(header.getLong());
      }
      long data = Math.ceilDiv(header.position(), alignment) * alignment;
      return offsets.stream().map(offset -> data + offset).toList();
    } catch (BufferUnderflowException
        | IndexOutOfBoundsException
        | IllegalArgumentException
        | ArithmeticException _) {
      return List.of();
    }
  }

  private static void skipValue(ByteBuffer header, int type) {
    if (type == GGUF_ARRAY) {
      int itemType = header.getInt();
      for (long items = header.getLong(); items > 0; items--) {
        skipValue(header, itemType);
      }
    } else {
      skip(header, type == GGUF_STRING ? header.getLong() : GGUF_BYTES_BY_TYPE.get(type));
    }
  }

  private static ByteBuffer take(ByteBuffer header, long bytes) {
    ByteBuffer taken = header.slice(header.position(), Math.toIntExact(bytes));
    skip(header, bytes);
    return taken;
  }

  private static void skip(ByteBuffer header, long bytes) {
    if (bytes < 0 || bytes > header.remaining()) {
      throw new BufferUnderflowException();
    }
    header.position(header.position() + (int) bytes);
  }
}
