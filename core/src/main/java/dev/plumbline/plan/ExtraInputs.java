package dev.plumbline.plan;

import dev.plumbline.contracts.VariableName;
import dev.plumbline.lock.Pin;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Characters;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a run takes from outside its files, besides its models and its seed.
 *
 * @param arguments each command line that a job uses in place of the authored one
 */
public record ExtraInputs(
    Map<String, Pin> pins, Map<String, List<String>> arguments, List<VariableName> secrets) {
  public static final ExtraInputs NONE = new ExtraInputs(Map.of(), Map.of(), List.of());
  static final Shape<ExtraInputs> SHAPE = Shapes.object(ExtraInputs::declare);

  private static final Pattern DEPLOYMENT = Pattern.compile("/deployments/(\\d+)(/.*)");

  /** With the arguments of only these deployments, numbered as if the run file had no others. */
  public ExtraInputs ofDeployments(List<Integer> started) {
    Map<String, List<String>> kept = new TreeMap<>(Characters.CODE_POINT_ORDER);
    arguments.forEach((pointer, words) -> {
      Matcher deployment = DEPLOYMENT.matcher(pointer);
      if (!deployment.matches()) {
        kept.put(pointer, words);
      } else if (started.contains(Integer.valueOf(deployment.group(1)))) {
        kept.put(
            "/deployments/"
                + started.indexOf(Integer.valueOf(deployment.group(1)))
                + deployment.group(2),
            words);
      }
    });
    return new ExtraInputs(pins, Collections.unmodifiableMap(kept), secrets);
  }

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
