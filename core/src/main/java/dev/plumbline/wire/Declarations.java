package dev.plumbline.wire;

import dev.plumbline.reuse.PluginFacts;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * Asks what a builder's code declares and reads. {@code keys} are variables that it may read
 * without a pin.
 */
public record Declarations(Preparation preparation, BuilderText builder, List<String> keys) {
  public static final Command<Declarations, PluginFacts> COMMAND =
      Command.<Declarations, PluginFacts>of(
              "declarations",
              Shapes.object(f ->
                  new Declarations(
                      f.key("preparation", Preparation.SHAPE, Declarations::preparation).required(),
                      BuilderText.declare(f, Declarations::builder),
                      f.key("keys", Shapes.STRINGS, Declarations::keys).required())),
              PluginFacts.SHAPE)
          .withSecrets();
}
