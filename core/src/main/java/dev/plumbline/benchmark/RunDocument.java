package dev.plumbline.benchmark;

import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run file as a tree to edit. It has the keys that its author wrote, in their settled spelling.
 */
public record RunDocument(Node.Mapping tree) {
  public static final Shape<RunDocument> SHAPE =
      Shapes.ANY_OBJECT.as(RunDocument::new, RunDocument::tree);

  private static final List<String> PATHS =
      List.of(
          "/builder/source",
          "/invocation/input_bindings/seed_path",
          "/invocation/input_bindings/managed_assets_path",
          "/client/dependencies/lock_file",
          "/output/root");

  static RunDocument of(Located<RunConfig> run) {
    return new RunDocument((Node.Mapping) written(RunConfig.SHAPE.write(run.value()), run.place()));
  }

  /** {@code pointer} is a JSON Pointer. The objects on its way are made where they are missing. */
  RunDocument with(String pointer, Node value) {
    return new RunDocument((Node.Mapping) with(tree, Pointers.steps(pointer), value));
  }

  RunDocument without(String key) {
    return new RunDocument(tree.without(key));
  }

  String text(String pointer) {
    return Pointers.at(Place.root(Source.of("", ""), tree), pointer).spelling();
  }

  /** For a file that is to lie elsewhere than in the folder that its paths are relative to. */
  public RunDocument movedFrom(AbsolutePath folder) {
    RunDocument moved = this;
    Stream<String> models =
        IntStream.iterate(0, d -> !text("/deployments/" + d + "/model").isEmpty(), d -> d + 1)
            .mapToObj(d -> "/deployments/" + d + "/model")
            .filter(pointer -> text(pointer).startsWith("./"));
    for (String pointer : Stream.concat(PATHS.stream(), models).toList()) {
      String path = text(pointer);
      if (!path.isEmpty() && !path.startsWith("/")) {
        moved =
            moved.with(
                pointer, Node.of(new AuthoredPath(path).resolve(folder).orElseThrow().text()));
      }
    }
    return moved;
  }

  private static Node with(@Nullable Node node, List<String> steps, Node value) {
    if (steps.isEmpty()) {
      return value;
    }
    List<String> rest = steps.subList(1, steps.size());
    if (node instanceof Node.Sequence list) {
      List<Node> items = new ArrayList<>(list.items());
      int index = Integer.parseInt(steps.getFirst());
      items.set(index, with(items.get(index), rest, value));
      return new Node.Sequence(items, list.span());
    }
    Node.Mapping object = node instanceof Node.Mapping mapping ? mapping : Node.Mapping.EMPTY;
    return object.with(steps.getFirst(), with(object.get(steps.getFirst()), rest, value));
  }

  private static Node written(Node settled, Place authored) {
    return switch (settled) {
      case Node.Mapping object when authored.node() instanceof Node.Mapping ->
          new Node.Mapping(
              object.entries().stream()
                  .filter(entry -> authored.at(entry.name()).isWritten())
                  .map(entry ->
                      new Node.Entry(
                          entry.key(), written(entry.value(), authored.at(entry.name()))))
                  .toList(),
              object.span());
      case Node.Sequence list ->
          new Node.Sequence(
              IntStream.range(0, list.items().size())
                  .mapToObj(i -> written(list.items().get(i), authored.at(i)))
                  .toList(),
              list.span());
      default -> settled;
    };
  }
}
