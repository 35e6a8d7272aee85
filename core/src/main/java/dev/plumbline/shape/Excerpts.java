package dev.plumbline.shape;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Location;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.LazyList;
import dev.plumbline.text.Redaction;
import dev.plumbline.text.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns spans into lines and columns, and quotes the source line with its secrets hidden. */
final class Excerpts {
  /** How far along a line to look for what makes a value secret. Minified JSON is one line. */
  private static final int CONTEXT_BYTES = 2000;

  private static final int CONTEXT_LINES = 200;
  private static final int SHOWN_BEFORE = 80;
  private static final int SHOWN_MARKED = 80;
  private static final int SHOWN_AFTER = 60;

  private final Map<Source, BitSet> concealed = new HashMap<>();
  private final Set<String> secrets = new TreeSet<>();
  private final Map<Source, int[]> lineStarts = new HashMap<>();

  void conceal(String secret) {
    secret.lines().filter(line -> !line.isBlank()).map(String::strip).forEach(secrets::add);
  }

  String withoutSecrets(String text, UnaryOperator<String> mask) {
    // The longest first, since one may contain another.
    return secrets.isEmpty()
        ? text
        : secrets.stream()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .reduce(text, (rest, secret) -> rest.replace(secret, mask.apply(secret)));
  }

  void conceal(Source source, Span span) {
    concealed.computeIfAbsent(source, _ -> new BitSet()).set(span.start(), span.end());
  }

  boolean isConcealed(Source source, Span span) {
    return concealed.containsKey(source) && concealed.get(source).get(span.start());
  }

  Location locate(Source source, Span span, String pointer) {
    byte[] bytes = source.bytes();
    int[] starts = lineStarts.computeIfAbsent(source, _ -> findLineStarts(bytes));
    int start = Math.min(span.start(), bytes.length);
    int found = Arrays.binarySearch(starts, start);
    int line = found >= 0 ? found : -found - 2;
    int column = 1;
    for (int i = starts[line]; i < start; i++) {
      column += isContinuation(bytes[i]) ? 0 : 1;
    }
    Location.Excerpt excerpt = excerpt(source, starts, line, new Span(start, span.end()));
    return new Location(source.name(), line + 1, column, pointer, excerpt);
  }

  private Location.@Nullable Excerpt excerpt(Source source, int[] starts, int line, Span span) {
    byte[] bytes = source.bytes();
    int from = Math.max(starts[line], span.start() - CONTEXT_BYTES);
    int to = Math.max(span.start(), lineEnd(bytes, span.start()));
    if (from == to) {
      return null;
    }
    int markEnd = Math.clamp(span.end(), span.start(), to);
    String before = decode(source, from, span.start());
    String marked = decode(source, span.start(), markEnd);
    String text = before + marked + decode(source, markEnd, to);

    List<String> above =
        new LazyList<>(
            Math.min(line, CONTEXT_LINES),
            i -> {
              int start = starts[line - 1 - i];
              return new String(bytes, start, lineEnd(bytes, start) - start, UTF_8);
            });
    StringBuilder safe =
        new StringBuilder(withoutSecrets(text, secret -> "*".repeat(secret.length())));
    Redaction.hidden(text, above).stream().forEach(i -> safe.setCharAt(i, '*'));
    int afterStart = before.length() + marked.length();
    return new Location.Excerpt(
        tail(safe.substring(0, before.length())),
        head(safe.substring(before.length(), afterStart), SHOWN_MARKED),
        marked.length() > SHOWN_MARKED ? "" : head(safe.substring(afterStart), SHOWN_AFTER));
  }

  private String decode(Source source, int from, int to) {
    byte[] bytes = Arrays.copyOfRange(source.bytes(), from, to);
    BitSet secret = concealed.get(source);
    if (secret != null) {
      secret.get(from, to).stream().forEach(i -> bytes[i] = '*');
    }
    return new String(bytes, UTF_8);
  }

  private static String head(String text, int most) {
    return Words.printable(text.length() > most ? text.substring(0, most) + "..." : text);
  }

  private static String tail(String text) {
    int cut = text.length() - SHOWN_BEFORE;
    return Words.printable(cut > 0 ? "..." + text.substring(cut) : text);
  }

  private static int lineEnd(byte[] bytes, int from) {
    int end = from;
    while (end < bytes.length && end - from < CONTEXT_BYTES && !isBreak(bytes[end])) {
      end++;
    }
    return end;
  }

  private static int[] findLineStarts(byte[] bytes) {
    IntStream.Builder starts = IntStream.builder().add(0);
    for (int i = 0; i + 1 < bytes.length; i++) {
      if (isBreak(bytes[i]) && !(bytes[i] == '\r' && bytes[i + 1] == '\n')) {
        starts.add(i + 1);
      }
    }
    return starts.build().toArray();
  }

  private static boolean isBreak(byte next) {
    return next == '\n' || next == '\r';
  }

  private static boolean isContinuation(byte next) {
    return (next & 0xC0) == 0x80;
  }
}
