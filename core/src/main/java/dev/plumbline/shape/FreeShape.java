package dev.plumbline.shape;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;

/** Any object that JSON can represent, kept as it is written. */
record FreeShape() implements Shape<Node.Mapping> {
  @Override
  public Node.Mapping read(Node node, Place place, Reading reading) {
    if (!(node instanceof Node.Mapping mapping)) {
      reading.mismatch(node, place, "an object", "write `key: value` lines");
      return example();
    }
    Walk.each(node, place, (next, at) -> check(next, at, reading));
    return mapping;
  }

  private static void check(Node node, Place place, Reading reading) {
    Findings findings = reading.findings();
    reading.noteSurprise(node, place);
    if (node instanceof Node.Foreign foreign) {
      findings
          .report(
              Code.JSON_VALUE, place, "this reads as {}, which JSON cannot hold", foreign.kind())
          .help("put it in quotes to keep it as text");
    } else if (node instanceof Node.Mapping mapping) {
      for (Node.Entry entry : mapping.entries()) {
        if (!(entry.key() instanceof Node.Text) && !isNumberedOption(entry.key(), place)) {
          String found = Reading.found(entry.key());
          findings
              .report(
                  Code.JSON_VALUE, place.at(entry.name()), "a key must be a string, but {}", found)
              .atKey()
              .help("put the key in quotes");
        }
      }
    } else if (node instanceof Node.Sequence list) {
      for (int i = 0; i < list.items().size(); i++) {
        if (list.items().get(i) instanceof Node.Bool bool
            && bool.text().length() <= "yes".length()) {
          findings
              .report(
                  Code.YAML_BOOLEAN,
                  place.at(i),
                  "YAML reads `{}` as {}",
                  bool.text(),
                  bool.value())
              .help("put it in quotes if you mean the word, or write `{}`", bool.value());
        }
      }
    }
  }

  /** A judge's options are the one place where Data Designer takes integers as keys. */
  private static boolean isNumberedOption(Node key, Place object) {
    return key instanceof Node.Int number
        && number.text().equals(number.digits())
        && object.pointer().matches(".*/columns/\\d+/scores/\\d+/options");
  }

  @Override
  public Node write(Node.Mapping value) {
    return value;
  }

  @Override
  public Node.Mapping example() {
    return Node.Mapping.EMPTY;
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return Schemas.type("object").with("title", "any object");
  }
}
