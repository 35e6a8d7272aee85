package dev.plumbline.wire;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Scrubber;
import java.util.List;

/** How a worker recognises the value of one variable. */
public record SecretPattern(String variable, String pattern, boolean spoilsData) {
  static final Shape<List<SecretPattern>> LIST =
      Shapes.list(
          Shapes.<SecretPattern>object(f ->
                  new SecretPattern(
                      f.key("variable", Format.STRING, SecretPattern::variable).required(),
                      f.key("pattern", Format.STRING, SecretPattern::pattern).required(),
                      f.key("spoils_data", Shapes.BOOLEAN, SecretPattern::spoilsData).required()))
              .named("SecretPattern"));

  public static List<SecretPattern> allOf(Scrubber scrubber) {
    return scrubber.secrets().stream()
        .map(
            each -> new SecretPattern(each.variable(), each.pattern().pattern(), each.spoilsData()))
        .toList();
  }
}
