package dev.plumbline.benchmark;

import dev.plumbline.document.Node;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.stream.Stream;

/** JSON Pointers, as diagnostics have them. */
final class Pointers {
  private Pointers() {}

  static List<String> steps(String pointer) {
    return Stream.of(pointer.split("/", -1))
        .skip(1)
        .map(step -> step.replace("~1", "/").replace("~0", "~"))
        .toList();
  }

  static String escape(String key) {
    return key.replace("~", "~0").replace("/", "~1");
  }

  static Place at(Place root, String pointer) {
    Place place = root;
    for (String step : steps(pointer)) {
      place =
          place.node() instanceof Node.Sequence && step.matches("[0-9]{1,9}")
              ? place.at(Integer.parseInt(step))
              : place.at(step);
    }
    return place;
  }
}
