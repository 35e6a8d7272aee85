package dev.plumbline.shape;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import java.util.function.DoublePredicate;

/** A double in some range; {@code expectation} completes "must be ...". */
record RealShape(String expectation, Double example, DoublePredicate inRange)
    implements Shape<Double> {

  @Override
  public Double read(Node node, Place place, Reading reading) {
    if (!(node instanceof Node.Real real)) {
      reading.mismatch(node, place, expectation, "write a number, such as " + example);
      return example;
    }
    if (!inRange.test(real.value())) {
      reading
          .findings()
          .report(
              Code.RANGE,
              place,
              "{} must be {}, but it is {}",
              place.name(),
              expectation,
              real.text())
          .help("write a number such as {}", example);
      return example;
    }
    return real.value();
  }

  @Override
  public Node write(Double value) {
    return Node.of(value);
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return Schemas.type("number").with("title", expectation);
  }
}
