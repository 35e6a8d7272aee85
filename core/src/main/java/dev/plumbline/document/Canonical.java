package dev.plumbline.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.OptionalInt;

/**
 * The two byte forms of a value: UTF-8 JSON with keys in code point order, spelt exactly as
 * Python's {@code json.dumps} spells it. Digests are taken over these bytes.
 */
public enum Canonical {
  /** Two spaces a level, one member a line, and a final newline. */
  PRETTY,
  /** No whitespace at all. */
  COMPACT;

  /** Receives bytes a buffer at a time. */
  @FunctionalInterface
  public interface Sink {
    void accept(byte[] bytes, int offset, int length);
  }

  public void write(Node node, Sink sink) {
    new JsonWriter(this == PRETTY, sink).document(node);
  }

  public byte[] bytes(Node node) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    write(node, bytes::write);
    return bytes.toByteArray();
  }

  public String text(Node node) {
    return new String(bytes(node), UTF_8);
  }

  /** The first offset at which {@code bytes} are not this form of the node, if there is one. */
  public OptionalInt mismatch(Node node, byte[] bytes) {
    class Comparison implements Sink {
      int agreed;
      boolean differs;

      @Override
      public void accept(byte[] next, int offset, int length) {
        if (!differs) {
          int end = agreed + Math.min(length, bytes.length - agreed);
          int at = Arrays.mismatch(bytes, agreed, end, next, offset, offset + length);
          differs = at >= 0;
          agreed += differs ? at : length;
        }
      }
    }
    Comparison comparison = new Comparison();
    write(node, comparison);
    return comparison.differs || comparison.agreed < bytes.length
        ? OptionalInt.of(comparison.agreed)
        : OptionalInt.empty();
  }
}
