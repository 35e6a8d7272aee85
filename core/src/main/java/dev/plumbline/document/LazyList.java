package dev.plumbline.document;

import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;

/** An immutable list whose items are worked out from their index. */
public final class LazyList<T> extends AbstractList<T> implements RandomAccess {
  private final int size;
  private final IntFunction<T> item;

  public LazyList(int size, IntFunction<T> item) {
    this.size = size;
    this.item = item;
  }

  /** Like {@link List#copyOf}, but leaves a lazy list lazy. */
  public static <T> List<T> copyOf(List<T> items) {
    return items instanceof LazyList ? items : List.copyOf(items);
  }

  @Override
  public T get(int index) {
    return item.apply(Objects.checkIndex(index, size));
  }

  @Override
  public int size() {
    return size;
  }
}
