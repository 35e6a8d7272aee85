package dev.plumbline.parse;

import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.LazyList;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.core.json.JsonFactory;

/** Reads strict JSON into located nodes. */
public final class JsonReader {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(TokenStreamFactory.Feature.CHARSET_DETECTION)
          .disable(TokenStreamFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private final byte[] bytes;
  private final int base;
  private final int end;
  private final Limits limits;
  private final @Nullable String longList;
  private final JsonParser parser;
  private int nodes;

  private JsonReader(byte[] bytes, Span span, Limits limits, @Nullable String longList) {
    this.bytes = bytes;
    this.base = span.start();
    this.end = span.end();
    this.limits = limits;
    this.longList = longList;
    this.parser = FACTORY.createParser(ObjectReadContext.empty(), bytes, base, end - base);
  }

  public static Node read(byte[] bytes, Limits limits) throws Malformed {
    return read(bytes, limits, null);
  }

  /**
   * Reads a file that may have one very long list.
   *
   * @param longList a top-level key whose list may be too long to hold in memory. Its syntax is
   *     checked now, and each item is parsed again whenever it is asked for.
   */
  public static Node read(byte[] bytes, Limits limits, @Nullable String longList) throws Malformed {
    return new JsonReader(bytes, new Span(0, bytes.length), limits, longList).document();
  }

  private Node document() throws Malformed {
    try (parser) {
      if (parser.nextToken() == null) {
        throw Malformed.syntax(0, "the file is empty", "write an object, or restore the file");
      }
      Node root = value(1);
      for (int i = root.span().end(); i < end; i++) {
        requireBlank(i);
      }
      return root;
    } catch (StreamConstraintsException _) {
      throw Malformed.tooDeep(tokenStart());
    } catch (JacksonException exception) {
      throw explain(exception);
    }
  }

  private void requireBlank(int offset) throws Malformed {
    if (" \t\r\n".indexOf(bytes[offset]) < 0) {
      throw Malformed.syntax(
          offset,
          "there is more text after the JSON value",
          "a file holds one object: remove this");
    }
  }

  private Node value(int depth) throws Malformed {
    int start = tokenStart();
    if (++nodes > limits.nodes()) {
      throw Malformed.tooManyNodes(start, limits);
    }
    JsonToken token = parser.currentToken();
    if (token.isStructStart() && depth > Limits.DEPTH) {
      throw Malformed.tooDeep(start);
    }
    return switch (token) {
      case START_OBJECT -> object(start, depth);
      case START_ARRAY -> array(start, depth);
      case VALUE_STRING -> Encoding.text(parser.getString(), new Span(start, position()));
      default -> literal(token, parser.getString(), start);
    };
  }

  private Node object(int start, int depth) throws Malformed {
    List<Node.Entry> entries = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      nodes++;
      String name = parser.currentName();
      int keyStart = tokenStart();
      Node.Scalar key = Encoding.text(name, new Span(keyStart, stringEnd(keyStart)));
      boolean deferred =
          parser.nextToken() == JsonToken.START_ARRAY && depth == 1 && name.equals(longList);
      entries.add(new Node.Entry(key, deferred ? deferredArray() : value(depth + 1)));
    }
    return new Node.Mapping(entries, new Span(start, position()));
  }

  private Node array(int start, int depth) throws Malformed {
    List<Node> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(value(depth + 1));
    }
    return new Node.Sequence(items, new Span(start, position()));
  }

  private Node deferredArray() throws Malformed {
    int start = tokenStart();
    List<Span> spans = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      int itemStart = tokenStart();
      if (++nodes > limits.nodes()) {
        throw Malformed.tooManyNodes(itemStart, limits);
      }
      parser.skipChildren().finishToken();
      spans.add(new Span(itemStart, position()));
    }
    return new Node.Sequence(
        new LazyList<>(spans.size(), i -> deferredItem(spans.get(i))), new Span(start, position()));
  }

  private Node deferredItem(Span span) {
    try {
      return new JsonReader(bytes, span, Limits.FILE, null).document();
    } catch (Malformed _) {
      return new Node.Foreign("a value that cannot be read", "", span);
    }
  }

  private static Node literal(JsonToken token, String text, int start) throws Malformed {
    Span span = new Span(start, start + text.length());
    if (text.length() > Limits.DIGITS) {
      throw Malformed.tooManyDigits(start);
    }
    return switch (token) {
      case VALUE_NUMBER_INT -> new Node.Int(text.equals("-0") ? "0" : text, text, span);
      case VALUE_NUMBER_FLOAT -> Numbers.real(Double.parseDouble(text), text, span);
      case VALUE_TRUE, VALUE_FALSE -> new Node.Bool(token == JsonToken.VALUE_TRUE, text, span);
      default -> new Node.Null(span);
    };
  }

  private int stringEnd(int start) {
    int i = start + 1;
    while (bytes[i] != '"') {
      i += bytes[i] == '\\' ? 2 : 1;
    }
    return i + 1;
  }

  private int tokenStart() {
    return offset(parser.currentTokenLocation());
  }

  private int position() {
    return offset(parser.currentLocation());
  }

  private int offset(TokenStreamLocation location) {
    return Math.clamp(base + location.getByteOffset(), 0, bytes.length);
  }

  /** Writes our own message, because Jackson's messages quote the text, which may be a secret. */
  private Malformed explain(JacksonException exception) {
    int at = exception.getLocation() == null ? 0 : offset(exception.getLocation());
    String cause = exception.getOriginalMessage();
    if (exception instanceof UnexpectedEndOfInputException || cause.contains("end-of-input")) {
      return Malformed.syntax(
          lastBefore(bytes.length) + 1,
          "the JSON ends too early",
          "close what is open, or restore the file if it was cut");
    }
    char found = at < bytes.length ? (char) bytes[at] : ' ';
    if (found == '/' || found == '#') {
      return Malformed.syntax(at, "JSON has no comments", "remove it, or write the file as YAML");
    }
    if ((found == '}' || found == ']') && bytes[lastBefore(at)] == ',') {
      return Malformed.syntax(
          at, "JSON allows no comma before `" + found + "`", "remove the last comma");
    }
    if (cause.contains("expecting comma")) {
      return Malformed.syntax(at, "a comma is missing before this", "put `,` between the values");
    }
    if (cause.contains("escape")) {
      return Malformed.syntax(
          at,
          "the string has a raw control character or an unknown escape",
          "write `\\n` for a line break and `\\\\` for a backslash");
    }
    return Malformed.syntax(
        at,
        "this is not valid JSON",
        "keys and strings need double quotes; other values are numbers, `true`, `false` or `null`");
  }

  /** The offset of the last byte before this one that is not whitespace. */
  private int lastBefore(int offset) {
    int i = Math.max(0, offset - 1);
    while (i > 0 && Character.isWhitespace(bytes[i])) {
      i--;
    }
    return i;
  }
}
