package dev.plumbline.parse;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_32BE;
import static java.nio.charset.StandardCharsets.UTF_32LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.HexFormat;

/** Turns a file, however an editor saved it, into UTF-8 without a byte order mark. */
public final class Encoding {
  private static final int MARK = 0xFEFF;

  private Encoding() {}

  /** The same text in plain UTF-8. What is UTF-8 already still needs {@link #requireUtf8}. */
  public static Source toUtf8(Source source) throws Malformed {
    byte[] bytes = source.bytes();
    if (startsWith(bytes, 0xEF, 0xBB, 0xBF)) {
      return new Source(source.name(), Arrays.copyOfRange(bytes, 3, bytes.length));
    }
    Charset charset = detect(bytes);
    if (charset.equals(UTF_8)) {
      return source;
    }
    try {
      String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return Source.of(source.name(), text.indexOf(MARK) == 0 ? text.substring(1) : text);
    } catch (CharacterCodingException _) {
      throw new Malformed(
          Code.ENCODING,
          0,
          "the file starts like " + charset.name() + " but is not text in that encoding",
          "save it as UTF-8");
    }
  }

  public static void requireUtf8(byte[] bytes) throws Malformed {
    ByteBuffer input = ByteBuffer.wrap(bytes);
    CharBuffer discarded = CharBuffer.allocate(Math.min(bytes.length, 1 << 14));
    CharsetDecoder decoder = UTF_8.newDecoder();
    CoderResult result;
    do {
      result = decoder.decode(input, discarded.clear(), true);
    } while (result.isOverflow());
    if (result.isError()) {
      String digits = HexFormat.of().withUpperCase().toHexDigits(bytes[input.position()]);
      throw new Malformed(
          Code.ENCODING,
          input.position(),
          "the byte 0x" + digits + " is not UTF-8",
          "save the file as UTF-8; in an older encoding, the letter meant could only be guessed");
    }
  }

  /**
   * Detects the encoding by the byte order mark, or by the zero bytes around a first character that
   * is ASCII.
   */
  private static Charset detect(byte[] bytes) {
    if (startsWith(bytes, 0, 0, 0xFE, 0xFF)) {
      return UTF_32BE;
    }
    if (startsWith(bytes, 0xFF, 0xFE, 0, 0)) {
      return UTF_32LE;
    }
    boolean twoBytes = bytes.length >= 2;
    if (startsWith(bytes, 0xFE, 0xFF) || (twoBytes && bytes[0] == 0 && bytes[1] > 0)) {
      return UTF_16BE;
    }
    if (startsWith(bytes, 0xFF, 0xFE) || (twoBytes && bytes[0] > 0 && bytes[1] == 0)) {
      return UTF_16LE;
    }
    return UTF_8;
  }

  private static boolean startsWith(byte[] bytes, int... prefix) {
    for (int i = 0; i < prefix.length; i++) {
      if (i == bytes.length || Byte.toUnsignedInt(bytes[i]) != prefix[i]) {
        return false;
      }
    }
    return true;
  }

  /** An escape can spell half a surrogate pair, which is not a character and has no UTF-8 form. */
  static Node.Scalar text(String value, Span span) throws Malformed {
    for (int i = 0; i < value.length(); i++) {
      if (Character.isSurrogate(value.charAt(i))
          && Character.isBmpCodePoint(value.codePointAt(i++))) {
        throw new Malformed(
            Code.ENCODING,
            span.start(),
            "the string holds half of a surrogate pair",
            "write the character itself in place of its `\\u` escape");
      }
    }
    return new Node.Text(value, span);
  }
}
