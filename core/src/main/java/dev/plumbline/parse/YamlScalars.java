package dev.plumbline.parse;

import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.text.Characters;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Gives YAML scalars their types as PyYAML does, which is YAML 1.1. Data Designer writes builders
 * with PyYAML, and the rules of 1.2 would give the same file other values and another digest.
 */
final class YamlScalars {
  static final String STANDARD_TAG = "tag:yaml.org,2002:";

  private static final Set<String> NULL = Set.of("", "~", "null", "Null", "NULL");
  private static final Set<String> TRUE =
      Set.of("true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON");
  private static final Set<String> FALSE =
      Set.of("false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF");
  private static final Pattern INTEGER =
      Pattern.compile("[-+]?(?:0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*+(?::[0-5]?[0-9])*+)");
  private static final Pattern REAL =
      Pattern.compile(
          "(?:[-+]?[0-9][0-9_]*+\\.[0-9_]*+|\\.[0-9][0-9_]*+)(?:[eE][-+][0-9]++)?"
              + "|[-+]?[0-9][0-9_]*+(?::[0-5]?[0-9])++\\.[0-9_]*+"
              + "|[-+]?\\.(?:inf|Inf|INF)|\\.(?:nan|NaN|NAN)");
  private static final Pattern DATE =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\d|\\d{4}-\\d\\d?-\\d\\d?(?:[Tt]|[ \\t]++)\\d\\d?:\\d\\d:\\d\\d"
              + "(?:\\.\\d*+)?(?:[ \\t]*+(?:Z|[-+]\\d\\d?(?::\\d\\d)?))?");
  private static final Pattern TAGGED_REAL = Pattern.compile("[-+0-9_.:eE]++|.?\\.(?i:inf|nan)");

  private YamlScalars() {}

  /** An unquoted scalar, whose spelling decides its type. */
  static Node.Scalar plain(String text, Span span) throws Malformed {
    if (NULL.contains(text)) {
      return new Node.Null(span);
    }
    if (TRUE.contains(text) || FALSE.contains(text)) {
      return new Node.Bool(TRUE.contains(text), text, span);
    }
    if (text.equals("=") || text.equals("<<")) {
      return new Node.Foreign("a YAML operator", text, span);
    }
    if (text.length() <= Limits.DIGITS
        && text.charAt(0) != '0'
        && Characters.areDigits(text, 0, 10)) {
      return new Node.Int(text, text, span); // The usual case, without a pattern or arithmetic.
    }
    if ("0123456789+-.".indexOf(text.charAt(0)) >= 0) {
      if (INTEGER.matcher(text).matches()) {
        return tagged(STANDARD_TAG + "int", text, span);
      }
      if (REAL.matcher(text).matches()) {
        return tagged(STANDARD_TAG + "float", text, span);
      }
      if (DATE.matcher(text).matches()) {
        return new Node.Foreign("a date", text, span);
      }
    }
    return new Node.Text(text, span);
  }

  /** A scalar with a tag such as {@code !!str}, which forces its type. */
  static Node.Scalar tagged(String tag, String text, Span span) throws Malformed {
    String type = tag.startsWith(STANDARD_TAG) ? tag.substring(STANDARD_TAG.length()) : "";
    String word = text.toLowerCase(Locale.ROOT);
    if ((type.equals("int") || type.equals("float")) && text.length() > Limits.DIGITS) {
      throw Malformed.tooManyDigits(span.start());
    }
    try {
      return switch (type) {
        case "str" -> Encoding.text(text, span);
        case "null" -> new Node.Null(span);
        case "bool" ->
            TRUE.contains(word) || FALSE.contains(word)
                ? new Node.Bool(TRUE.contains(word), text, span)
                : mistagged(text, span);
        case "int" -> Numbers.integer(text, span);
        case "float" ->
            TAGGED_REAL.matcher(text).matches() ? Numbers.real(text, span) : mistagged(text, span);
        case "timestamp" -> new Node.Foreign("a date", text, span);
        case "binary" -> new Node.Foreign("binary data", text, span);
        default -> unknownTag(span);
      };
    } catch (NumberFormatException _) {
      return mistagged(text, span);
    }
  }

  static Node.Scalar unknownTag(Span span) {
    return new Node.Foreign("a value with a YAML tag (`!`)", "", span);
  }

  private static Node.Scalar mistagged(String text, Span span) {
    return new Node.Foreign("a value that is not of the type it announces", text, span);
  }
}
