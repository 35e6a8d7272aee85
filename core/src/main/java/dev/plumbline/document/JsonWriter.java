package dev.plumbline.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.text.Characters;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;

/** Streams one value in a {@link Canonical} form. */
final class JsonWriter {
  private static final Comparator<Node.Entry> BY_KEY =
      Comparator.comparing(Node.Entry::name, Characters.CODE_POINT_ORDER);
  private static final byte[] LINE_START = ("\n" + "  ".repeat(2 * Limits.DEPTH)).getBytes(UTF_8);
  private static final int LARGEST_BUFFER = 1 << 16;

  private final boolean pretty;
  private final Canonical.Sink sink;
  private byte[] buffer = new byte[256]; // Most values are small; it grows for those that are not.
  private int used;

  JsonWriter(boolean pretty, Canonical.Sink sink) {
    this.pretty = pretty;
    this.sink = sink;
  }

  void document(Node node) {
    value(node, 0);
    newLine(0);
    sink.accept(buffer, 0, used);
  }

  private void value(Node node, int depth) {
    switch (node) {
      case Node.Text text -> string(text.text());
      case Node.Mapping mapping -> object(sorted(mapping.entries()), depth);
      case Node.Int integer -> raw(integer.digits());
      case Node.Null _ -> raw("null");
      case Node.Sequence sequence -> array(sequence.items(), depth);
      case Node.Bool bool -> raw(Boolean.toString(bool.value()));
      case Node.Real real -> raw(Doubles.text(real.value()));
      case Node.Foreign foreign ->
          throw new IllegalArgumentException("JSON cannot hold " + foreign.kind());
    }
  }

  private static List<Node.Entry> sorted(List<Node.Entry> entries) {
    for (int i = 1; i < entries.size(); i++) {
      if (BY_KEY.compare(entries.get(i - 1), entries.get(i)) > 0) {
        return entries.stream().sorted(BY_KEY).toList();
      }
    }
    return entries;
  }

  private void object(List<Node.Entry> entries, int depth) {
    put('{');
    for (int i = 0; i < entries.size(); i++) {
      separate(i, depth + 1);
      string(entries.get(i).name());
      put(':');
      if (pretty) {
        put(' ');
      }
      value(entries.get(i).value(), depth + 1);
    }
    close('}', entries.size(), depth);
  }

  private void array(List<Node> items, int depth) {
    put('[');
    for (int i = 0; i < items.size(); i++) {
      separate(i, depth + 1);
      value(items.get(i), depth + 1);
    }
    close(']', items.size(), depth);
  }

  private void separate(int index, int depth) {
    if (index > 0) {
      put(',');
    }
    newLine(depth);
  }

  private void close(char bracket, int size, int depth) {
    if (size > 0) {
      newLine(depth);
    }
    put(bracket);
  }

  private void newLine(int depth) {
    if (pretty) {
      copy(LINE_START, 0, 1 + 2 * depth);
    }
  }

  private void string(String text) {
    put('"');
    byte[] bytes = text.getBytes(UTF_8);
    int done = 0;
    for (int i = 0; i < bytes.length; i++) {
      byte next = bytes[i];
      if ((next >= 0 && next < ' ') || next == '"' || next == '\\') {
        copy(bytes, done, i);
        raw(escape(next));
        done = i + 1;
      }
    }
    copy(bytes, done, bytes.length);
    put('"');
  }

  private static String escape(byte character) {
    int named = "\"\\\b\t\n\f\r".indexOf(character);
    return named >= 0
        ? "\\" + "\"\\btnfr".charAt(named)
        : "\\u00" + HexFormat.of().toHexDigits(character);
  }

  private void raw(String ascii) {
    for (int i = 0; i < ascii.length(); i++) {
      put(ascii.charAt(i));
    }
  }

  private void put(char ascii) {
    if (used == buffer.length) {
      makeRoom();
    }
    buffer[used++] = (byte) ascii;
  }

  private void copy(byte[] bytes, int from, int to) {
    while (from < to) {
      if (used == buffer.length) {
        makeRoom();
      }
      int length = Math.min(to - from, buffer.length - used);
      System.arraycopy(bytes, from, buffer, used, length);
      used += length;
      from += length;
    }
  }

  private void makeRoom() {
    if (buffer.length < LARGEST_BUFFER) {
      buffer = Arrays.copyOf(buffer, buffer.length * 4);
    } else {
      sink.accept(buffer, 0, used);
      used = 0;
    }
  }
}
