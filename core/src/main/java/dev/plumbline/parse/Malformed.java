package dev.plumbline.parse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;

/** Ends the reading of a file that cannot be read further. It becomes a diagnostic at once. */
public final class Malformed extends Exception {
  private static final long serialVersionUID = 1;

  private final Code code;
  private final int offset;
  private final String help;

  Malformed(Code code, int offset, String message, String help) {
    super(message, null, false, false);
    this.code = code;
    this.offset = offset;
    this.help = help;
  }

  static Malformed syntax(int offset, String message, String help) {
    return new Malformed(Code.SYNTAX, offset, message, help);
  }

  static Malformed tooDeep(int offset) {
    return new Malformed(
        Code.LIMIT,
        offset,
        "values are nested more than " + Limits.DEPTH + " levels deep",
        "flatten the structure");
  }

  static Malformed tooManyNodes(int offset, Limits limits) {
    return new Malformed(
        Code.LIMIT,
        offset,
        "the file has more than " + limits.nodes() + " keys and values, with aliases expanded",
        "keep bulk data in a seed file");
  }

  static Malformed tooManyDigits(int offset) {
    return new Malformed(
        Code.LIMIT,
        offset,
        "the number is longer than " + Limits.DIGITS + " characters",
        "put it in quotes if it is text");
  }

  public Code code() {
    return code;
  }

  public int offset() {
    return offset;
  }

  public String help() {
    return help;
  }
}
