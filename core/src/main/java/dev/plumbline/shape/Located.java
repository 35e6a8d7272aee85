package dev.plumbline.shape;

import dev.plumbline.document.LazyList;
import java.util.List;
import java.util.function.Function;

/** A value, and the place where problems with it are reported. */
public record Located<T>(T value, Place place) {
  public Place at(String key, String... below) {
    return place.at(key, below);
  }

  /** The part that the file keeps under {@code key}. */
  public <P> Located<P> part(String key, Function<T, P> getter) {
    return new Located<>(getter.apply(value), place.at(key));
  }

  /** The items of the list that the file keeps under {@code key}. */
  public <I> List<Located<I>> items(String key, Function<T, List<I>> getter) {
    return each(getter.apply(value), place.at(key));
  }

  public static <I> List<Located<I>> each(List<I> items, Place list) {
    return new LazyList<>(items.size(), i -> new Located<>(items.get(i), list.at(i)));
  }
}
