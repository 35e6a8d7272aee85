package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.document.Change;
import dev.plumbline.document.Node;
import dev.plumbline.text.Words;
import java.util.List;

/** Says in a few words how one lock differs from another. */
final class LockChanges {
  private LockChanges() {}

  static List<String> between(Node before, Node after) {
    return Change.between(before, after).stream()
        .filter(change -> !Node.Mapping.EMPTY.equals(change.after()) || change.before() != null)
        // It follows from the builder, which the user has edited on purpose.
        .filter(change -> !change.path().stream().limit(1).allMatch("column_graph"::equals))
        .map(LockChanges::describe)
        .distinct()
        .toList();
  }

  private static String describe(Change change) {
    List<String> path = change.path();
    String section = path.isEmpty() ? "" : path.getFirst();
    boolean isWhole = path.size() <= 2;
    String verb =
        isWhole && change.before() == null
            ? "is new"
            : isWhole && change.after() == null ? "is gone" : "has changed";
    return switch (section) {
      case "pins", "extra_pins", "models", "seed_rows", "images", "executables" -> {
        Node whole =
            requireNonNullElse(
                change.after(), requireNonNullElse(change.before(), Node.Mapping.EMPTY));
        List<String> names =
            path.size() > 1
                ? List.of(path.get(1))
                : whole instanceof Node.Mapping all
                    ? all.entries().stream().map(Node.Entry::name).toList()
                    : List.of();
        yield Words.fill("{} {}", Words.and(Words.quoted(names)), verb);
      }
      case "counted_seed" -> "the number of the seed's rows has changed";
      case "origin_columns" -> "the default of `split_by` has changed";
      case "cluster" -> "the cluster's limits have changed";
      case "client_runtime" -> "the client's Python has changed";
      case "dependencies" -> "the extra packages have changed";
      case "runtime_bundle", "package_version" -> "Plumbline's build has changed";
      case "hosted_model_providers" -> "the hosted providers have changed";
      default -> Words.fill("`{}` {}", section, verb);
    };
  }
}
