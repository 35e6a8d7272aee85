package dev.plumbline.keep;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongLongHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The texts that {@code keep.unique} compares, for any number of records. */
public final class Texts implements AutoCloseable {

  private final Store store;
  private final LongLongHashMap handles = new LongLongHashMap();

  /** Where the bulk is kept, since it may not fit in memory. */
  public interface Store {
    long add(long[] numbers);

    long[] get(long handle);

    default void close() {}
  }

  public Texts(Store store) {
    this.store = store;
  }

  /** For a few records. */
  public static Texts inMemory() {
    List<long[]> all = new ArrayList<>();
    return new Texts(
        new Store() {
          @Override
          public long add(long[] numbers) {
            all.add(numbers);
            return all.size() - 1L;
          }

          @Override
          public long[] get(long handle) {
            return all.get((int) handle);
          }
        });
  }

  @Override
  public void close() {
    store.close();
  }

  /**
   * {@code words} has a text for each rule, in the worker's normal form. It replaces any earlier
   * one.
   */
  public void put(long record, List<String> words) {
    List<long[]> runs = words.stream().map(Shingles::of).toList();
    LongArrayList all = new LongArrayList(runs.stream().mapToInt(each -> each.length + 1).sum());
    for (long[] each : runs) {
      all.add(each.length);
      all.add(each);
    }
    handles.put(record, store.add(all.toArray()));
  }

  public boolean has(long record) {
    return handles.containsKey(record);
  }

  /** The record's shingles for each rule. */
  List<long[]> of(long record) {
    if (!has(record)) {
      throw new IllegalStateException("record " + record + " has no text to compare");
    }
    long[] all = store.get(handles.get(record));
    List<long[]> runs = new ArrayList<>();
    for (int at = 0; at < all.length; at += 1 + (int) all[at]) {
      runs.add(Arrays.copyOfRange(all, at + 1, at + 1 + (int) all[at]));
    }
    return runs;
  }
}
