package dev.plumbline.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Rewrites the parser's errors in terms of common user mistakes. Never quotes the file's text. */
final class YamlErrors {
  private YamlErrors() {}

  static Malformed explain(MarkedYAMLException exception, byte[] bytes) {
    String context = requireNonNullElse(exception.getContext(), "");
    String problem = requireNonNullElse(exception.getProblem(), "");
    int at = offset(exception.getProblemMark(), 0);
    int opened = offset(exception.getContextMark(), at);
    int tab = tabInIndentation(bytes, at);
    if (tab >= 0) {
      return Malformed.syntax(tab, "YAML does not allow a tab here", "use spaces instead");
    }
    int unbreakable = noBreakSpaceInIndentation(bytes, at);
    if (unbreakable >= 0) {
      return Malformed.syntax(
          unbreakable,
          "this line is indented with a no-break space (U+00A0)",
          "type its indentation again, with plain spaces");
    }
    if (new String(bytes, at, Math.min(3, bytes.length - at), UTF_8).equals("```")) {
      return Malformed.syntax(at, "this line is a Markdown fence", "remove it, and its partner");
    }
    if (problem.contains("escape")) {
      return Malformed.syntax(
          at,
          "inside double quotes a backslash starts an escape, and this is not one",
          "write `\\\\` for a backslash, or use single quotes");
    }
    if (context.contains("quoted scalar")) {
      return Malformed.syntax(opened, "this quote is never closed", "add the closing quote");
    }
    if (context.contains("flow")) {
      return Malformed.syntax(
          at < bytes.length || opened < at ? opened : lastOpener(bytes),
          "this `[` or `{` is not closed, or a comma is missing inside it",
          "close it, or put the whole value in quotes if it is text");
    }
    boolean pairTooLate = problem.contains("mapping values are not allowed");
    int bare = pairTooLate ? lineAboveWithoutColon(bytes, at) : -1;
    if (context.contains("simple key") || bare >= 0) {
      return Malformed.syntax(
          bare >= 0 ? bare : opened,
          "this line is not a `key: value` pair",
          "put a colon and a plain space after the key");
    }
    if (pairTooLate) {
      return Malformed.syntax(
          at,
          "a `key: value` pair cannot start here",
          "line the key up with its neighbours, or put a value that contains `: ` in quotes");
    }
    if (problem.contains("cannot start any token") || context.matches(".*(tag|anchor|alias).*")) {
      return Malformed.syntax(
          opened, "an unquoted value cannot start with this character", "put the value in quotes");
    }
    if (problem.contains("<block") || problem.contains("<document start>")) {
      return Malformed.syntax(
          at,
          "this does not line up with the lines above, or follows a value that has ended",
          "indent it like its neighbours, or put the whole value in quotes");
    }
    return invalid(at);
  }

  static Malformed invalid(int offset) {
    return Malformed.syntax(
        offset, "this is not valid YAML", "check the indentation, and put unusual text in quotes");
  }

  private static int offset(@Nullable Mark mark, int otherwise) {
    return mark == null ? otherwise : mark.getIndex();
  }

  private static int lastOpener(byte[] bytes) {
    int i = bytes.length - 1;
    while (i > 0 && bytes[i] != '[' && bytes[i] != '{') {
      i--;
    }
    return i;
  }

  /** The offset of a tab at {@code at} or in the indentation of its line, or else -1. */
  private static int tabInIndentation(byte[] bytes, int at) {
    int first = at < bytes.length && bytes[at] == '\t' ? at : afterIndentation(bytes, at);
    return first < bytes.length && bytes[first] == '\t' ? first : -1;
  }

  /** The parser may notice some lines later, so the nearest such line above is looked for. */
  private static int noBreakSpaceInIndentation(byte[] bytes, int at) {
    for (int i = Math.min(at, bytes.length - 2); i >= Math.max(0, at - 400); i--) {
      if (bytes[i] == (byte) 0xC2
          && bytes[i + 1] == (byte) 0xA0
          && afterIndentation(bytes, i) == i) {
        return i;
      }
    }
    return -1;
  }

  /** A key without its colon runs on into the next line, where the parser first notices. */
  private static int lineAboveWithoutColon(byte[] bytes, int at) {
    int first = afterIndentation(bytes, at);
    int end = first;
    while (end > 0 && Character.isWhitespace(bytes[end - 1])) {
      end--;
    }
    int start = Math.min(end, afterIndentation(bytes, end));
    String above = new String(bytes, start, end - start, UTF_8);
    boolean isFirstColon = !new String(bytes, first, at - first, UTF_8).contains(": ");
    return isFirstColon && above.matches("(?:- +)?\\w++(?![^ ]*:(?: |$)).*") ? start : -1;
  }

  private static int afterIndentation(byte[] bytes, int inLine) {
    int i = inLine;
    while (i > 0 && bytes[i - 1] != '\n' && bytes[i - 1] != '\r') {
      i--;
    }
    while (i < bytes.length && bytes[i] == ' ') {
      i++;
    }
    return i;
  }
}
