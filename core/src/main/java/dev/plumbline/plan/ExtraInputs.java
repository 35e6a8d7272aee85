package dev.plumbline.plan;

import dev.plumbline.contracts.VariableName;
import dev.plumbline.lock.Pin;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;

/**
 * What a run takes from outside its files, besides its models and its seed.
 *
 * @param arguments each command line that a job uses in place of the authored one
 */
public record ExtraInputs(
    Map<String, Pin> pins, Map<String, List<String>> arguments, List<VariableName> secrets) {
  public static final ExtraInputs NONE = new ExtraInputs(Map.of(), Map.of(), List.of());
  static final Shape<ExtraInputs> SHAPE = Shapes.object(ExtraInputs::declare);

  private static ExtraInputs declare(Fields<ExtraInputs> f) {
    return new ExtraInputs(
        f.key("pins", Pin.BY_INPUT, ExtraInputs::pins)
            .doc("The entries of the lock's `extra_pins` that the run uses.")
            .required(),
        f.key(
                "arguments",
                Shapes.map(Format.TEXT, Shapes.nonEmptyList(Format.TEXT)),
                ExtraInputs::arguments)
            .doc(
                "Commands and arguments with their paths and revisions resolved, by JSON Pointer into the run file.")
            .required(),
        f.key("secrets", Shapes.list(VariableName.SHAPE), ExtraInputs::secrets)
            .doc(
                "The variables that the run file, the builder and the providers name in their text.")
            .required());
  }
}
