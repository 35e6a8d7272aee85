package dev.plumbline.config;

import dev.plumbline.contracts.VariableName;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.List;

/** The value of an environment variable. */
public sealed interface Binding {
  Shape<Binding> SHAPE =
      Shapes.tagged(
          "type",
          "write `{type: literal, value: ...}` or `{type: secret, environment: NAME}`",
          List.of(
              Variant.of(Secret.class, Secret.SHAPE, "secret"),
              Variant.of(Literal.class, Literal.SHAPE, "literal")));

  /** The name of the variable that holds a secret when the run is submitted; never its value. */
  record Secret(VariableName environment) implements Binding {
    static final Shape<Secret> SHAPE = Shapes.object(Secret::declare);

    private static Secret declare(Fields<Secret> f) {
      f.constant("type", Shapes.word("secret"), "Takes the value from your environment.");
      f.refuse("value", "a secret is never written down: name its variable under `environment`");
      return new Secret(
          f.key("environment", VariableName.SHAPE, Secret::environment)
              .doc("The variable that holds the secret.")
              .required());
    }
  }

  /** A value that is written into the plan. */
  record Literal(String value) implements Binding {
    static final Shape<Literal> SHAPE = Shapes.object(Literal::declare);

    private static Literal declare(Fields<Literal> f) {
      f.constant("type", Shapes.word("literal"), "Writes the value into the plan.");
      return new Literal(
          f.key("value", Format.TEXT.upTo(4096), Literal::value).doc("The value.").required());
    }
  }
}
