package dev.plumbline.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Feeds valid UTF-8 to SnakeYAML's scanner. Its own reader copies a growing window, which takes
 * minutes on one very long word, and its marks count code points where spans need byte offsets.
 */
final class YamlCursor extends StreamReader {
  private static final int[] NO_SNIPPET = {};

  private final byte[] bytes;
  private int offset;
  private int index;
  private int line;
  private int column;

  // The scanner looks one code point further ahead each time, so the last position is cached.
  private int ahead;
  private int aheadOffset;

  YamlCursor(byte[] bytes) throws Malformed {
    super("");
    this.bytes = bytes;
    for (int i = 0; i < bytes.length; i += width(i)) {
      if (!isPrintable(pointAt(i))) {
        String name = "U+" + HexFormat.of().withUpperCase().toHexDigits((char) pointAt(i));
        throw Malformed.syntax(
            i,
            "YAML does not allow the character " + name,
            "remove it, or write it as an escape inside double quotes");
      }
    }
  }

  @Override
  public Mark getMark() {
    return new Mark("", offset, line, column, NO_SNIPPET, 0);
  }

  @Override
  public void forward() {
    forward(1);
  }

  @Override
  public void forward(int length) {
    for (int i = 0; i < length && offset < bytes.length; i++) {
      int point = pointAt(offset);
      offset += width(offset);
      index++;
      if (point == '\n'
          || (point == '\r' && pointAt(offset) != '\n')
          || point == 0x85
          || point == 0x2028
          || point == 0x2029) {
        line++;
        column = 0;
      } else if (point != 0xFEFF) {
        column++;
      }
    }
    ahead = 0;
    aheadOffset = offset;
  }

  @Override
  public int peek() {
    return pointAt(offset);
  }

  @Override
  public int peek(int distance) {
    return pointAt(offsetAt(distance));
  }

  @Override
  public String prefix(int length) {
    return new String(bytes, offset, offsetAt(length) - offset, UTF_8);
  }

  @Override
  public String prefixForward(int length) {
    String prefix = prefix(length);
    forward(length);
    return prefix;
  }

  @Override
  public int getIndex() {
    return index;
  }

  @Override
  public int getLine() {
    return line;
  }

  @Override
  public int getColumn() {
    return column;
  }

  private int offsetAt(int distance) {
    while (ahead > distance) {
      do {
        aheadOffset--;
      } while ((bytes[aheadOffset] & 0xC0) == 0x80);
      ahead--;
    }
    while (ahead < distance && aheadOffset < bytes.length) {
      aheadOffset += width(aheadOffset);
      ahead++;
    }
    return aheadOffset;
  }

  private int width(int at) {
    return bytes[at] >= 0 ? 1 : Integer.numberOfLeadingZeros(~bytes[at] << 24);
  }

  /** Zero at the end, as the scanner expects. */
  private int pointAt(int at) {
    if (at >= bytes.length || bytes[at] >= 0) {
      return at < bytes.length ? bytes[at] : 0;
    }
    int width = width(at);
    int point = bytes[at] & (0x7F >> width);
    for (int i = 1; i < width; i++) {
      point = (point << 6) | (bytes[at + i] & 0x3F);
    }
    return point;
  }
}
