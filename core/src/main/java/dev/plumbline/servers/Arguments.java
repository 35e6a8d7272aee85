package dev.plumbline.servers;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;

/** Edits one item of a command line. */
public final class Arguments {
  private Arguments() {}

  /** Replaces a value at the end of an argument, or else inside its JSON. */
  public static String replace(String argument, String value, String replacement) {
    return argument.endsWith(value)
        ? argument.substring(0, argument.length() - value.length()) + replacement
        : argument.replace(quoted(value), quoted(replacement));
  }

  private static String quoted(String text) {
    return Canonical.COMPACT.text(Node.of(text)).strip();
  }
}
