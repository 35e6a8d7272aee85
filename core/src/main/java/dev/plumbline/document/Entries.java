package dev.plumbline.document;

import java.util.AbstractList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * The members of an object. A large object gets an index, so that no input makes lookups quadratic.
 */
final class Entries extends AbstractList<Node.Entry> implements RandomAccess {
  private static final int MOST_TO_SCAN = 64;

  private final List<Node.Entry> entries;
  private final Map<String, Node.Entry> firstByName = new HashMap<>();

  private Entries(List<Node.Entry> entries) {
    this.entries = entries;
    entries.forEach(entry -> firstByName.putIfAbsent(entry.name(), entry));
  }

  static List<Node.Entry> copyOf(List<Node.Entry> entries) {
    return entries.size() > MOST_TO_SCAN ? new Entries(List.copyOf(entries)) : List.copyOf(entries);
  }

  static Node.@Nullable Entry find(List<Node.Entry> entries, String name) {
    if (entries instanceof Entries indexed) {
      return indexed.firstByName.get(name);
    }
    for (int i = 0; i < entries.size(); i++) {
      if (entries.get(i).name().equals(name)) {
        return entries.get(i);
      }
    }
    return null;
  }

  @Override
  public Node.Entry get(int index) {
    return entries.get(index);
  }

  @Override
  public int size() {
    return entries.size();
  }
}
