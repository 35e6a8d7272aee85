package dev.plumbline.state;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Characters;

/** A record that is valid on its own, together with its bytes. Only its format can create one. */
public final class Recorded<T> {
  private final String kind;
  private final T value;
  private final Place root;

  Recorded(String kind, T value, Place root) {
    this.kind = kind;
    this.value = value;
    this.root = root;
  }

  public T value() {
    return value;
  }

  public Source source() {
    return root.source();
  }

  public Sha256 digest() {
    return Sha256.of(source().bytes());
  }

  String kind() {
    return kind;
  }

  /** {@code field} is a path of keys and list positions, separated by {@code /}. */
  Place at(String field) {
    Place place = root;
    for (String step : field.split("/", -1)) {
      place = Characters.areDigits(step, 0, 10) ? place.at(Integer.parseInt(step)) : place.at(step);
    }
    return place;
  }
}
