package dev.plumbline.document;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One difference between two values.
 *
 * @param path the keys that lead to it; a list is compared whole
 * @param before null where there was nothing, and likewise {@code after}
 */
public record Change(List<String> path, @Nullable Node before, @Nullable Node after) {
  /** In the order of the second value's keys, and then of those that only the first has. */
  public static List<Change> between(Node before, Node after) {
    return between(List.of(), before, after).toList();
  }

  private static Stream<Change> between(
      List<String> path, @Nullable Node before, @Nullable Node after) {
    if (before instanceof Node.Mapping old && after instanceof Node.Mapping now) {
      return Stream.concat(now.entries().stream(), old.entries().stream())
          .map(Node.Entry::name)
          .distinct()
          .flatMap(key ->
              between(
                  Stream.concat(path.stream(), Stream.of(key)).toList(),
                  old.get(key),
                  now.get(key)));
    }
    return text(before).equals(text(after))
        ? Stream.empty()
        : Stream.of(new Change(path, before, after));
  }

  private static String text(@Nullable Node node) {
    return Canonical.COMPACT.text(requireNonNullElse(node, Node.Null.VALUE));
  }
}
