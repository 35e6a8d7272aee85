package dev.plumbline.shape;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.List;

/** One of a few words, each of which stands for the value at the same position. */
record ChoiceShape<T>(List<T> values, List<String> words) implements Shape<T> {
  @Override
  public T read(Node node, Place place, Reading reading) {
    if (!(node instanceof Node.Text text)) {
      reading.mismatch(node, place, expectation(), "write " + expectation());
      return example();
    }
    if (!words.contains(text.text())) {
      reading
          .findings()
          .report(Code.CHOICE, place, "{} must be {}", place.name(), expectation())
          .help("{}", Spelling.suggest(text.text(), words, "write"));
      return example();
    }
    return values.get(words.indexOf(text.text()));
  }

  private String expectation() {
    return Words.or(Words.quoted(words));
  }

  @Override
  public Node write(T value) {
    return Node.of(words.get(values.indexOf(value)));
  }

  @Override
  public T example() {
    return values.getFirst();
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return Node.Mapping.EMPTY.with("title", expectation()).with("enum", Node.of(words, Node::of));
  }
}
