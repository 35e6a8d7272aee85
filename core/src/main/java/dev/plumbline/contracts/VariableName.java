package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;

/** The name of an environment variable. */
public record VariableName(String text) {
  public static final Format FORMAT =
      Format.of("a variable's name: letters, digits and `_`, with no digit first", "MY_VARIABLE")
          .matching("[A-Za-z_][A-Za-z0-9_]*");
  public static final Shape<VariableName> SHAPE = FORMAT.as(VariableName::new, VariableName::text);

  public VariableName {
    FORMAT.require(text);
  }

  @Override
  public String toString() {
    return text;
  }
}
