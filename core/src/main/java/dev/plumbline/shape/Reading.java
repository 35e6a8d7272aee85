package dev.plumbline.shape;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import org.jspecify.annotations.Nullable;

/**
 * What a shape needs while it reads one file.
 *
 * @param enclosing the objects around the node being read, innermost first
 */
public record Reading(Strictness strictness, Findings findings, @Nullable Scope enclosing) {
  /** An object that is being read. */
  record Scope(Shape<?> shape, Place place, @Nullable Scope outer) {}

  Reading inside(Shape<?> shape, Place place) {
    return new Reading(strictness, findings, new Scope(shape, place, enclosing));
  }

  boolean isAuthored() {
    return strictness == Strictness.AUTHORED;
  }

  /** Reports a node of the wrong kind. */
  void mismatch(Node node, Place place, String expectation, String help) {
    findings
        .report(Code.TYPE, place, "{} must be {}, but {}", place.name(), expectation, found(node))
        .help("{}", help);
  }

  /** Names the kind and not the value, which may be a secret and is in the excerpt anyway. */
  static String found(Node node) {
    return switch (node) {
      case Node.Null _ -> "it is empty";
      case Node.Bool bool -> "it reads as the boolean " + bool.value();
      case Node.Int _ -> "it reads as an integer";
      case Node.Real _ -> "it reads as a decimal number";
      case Node.Text _ -> "it is a string";
      case Node.Foreign foreign -> "it reads as " + foreign.kind();
      case Node.Sequence _ -> "it is a list";
      case Node.Mapping _ -> "it is an object";
    };
  }

  /** Warns when YAML 1.1 reads a number in a way that the user probably does not expect. */
  void noteSurprise(Node node, Place place) {
    if (node instanceof Node.Int number && !number.text().equals(number.digits())) {
      String decimal = number.text().replace("_", "").replaceFirst("^[-+]?0*(?=.)", "");
      if (decimal.contains(":")) {
        findings
            .report(Code.YAML_NUMBER, place, "YAML reads this in base 60, as {}", number.digits())
            .help("put it in quotes if it is text, or write {}", number.digits());
      } else if (decimal.matches("[0-7]+") && !number.digits().replace("-", "").equals(decimal)) {
        findings
            .report(
                Code.YAML_NUMBER, place, "the leading zero makes this octal: {}", number.digits())
            .help("drop the zero if you mean {}, or put it in quotes if it is text", decimal);
      }
    }
  }
}
