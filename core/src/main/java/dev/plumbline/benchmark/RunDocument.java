package dev.plumbline.benchmark;

import dev.plumbline.config.Benchmark;
import dev.plumbline.config.Model;
import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.keep.Yield;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.KeyOrder;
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
 * A run file as an editable tree. It contains only the keys that the user wrote, in normalized
 * form.
 */
public record RunDocument(Node.Mapping tree) {
  public static final Shape<RunDocument> SHAPE =
      Shapes.ANY_OBJECT.as(RunDocument::restored, RunDocument::stored);

  private static final String KEY_ORDER = "key_order";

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

  /** {@code pointer} is a JSON Pointer. Missing parent objects are created. */
  RunDocument with(String pointer, Node value) {
    return new RunDocument((Node.Mapping) with(tree, Place.steps(pointer), value));
  }

  /** The key order of the inline builder. Null if JSON with sorted keys loses no information. */
  public Node.@Nullable Mapping keyOrder() {
    return inline().body().node() instanceof Node.Mapping ? KeyOrder.of(inline()) : null;
  }

  private Builder inline() {
    return new Builder(Place.root(Source.of("", ""), tree).at("builder", "inline"));
  }

  private Node.Mapping stored() {
    Node order = keyOrder();
    return order == null ? tree : tree.with(KEY_ORDER, order);
  }

  private static RunDocument restored(Node.Mapping stored) {
    RunDocument sorted = new RunDocument(stored.without(KEY_ORDER));
    Builder builder = sorted.inline();
    return stored.get(KEY_ORDER) instanceof Node.Mapping order && KeyOrder.fits(order, builder)
        ? sorted.with(builder.body().pointer(), KeyOrder.restore(order, builder))
        : sorted;
  }

  RunDocument without(String key) {
    return new RunDocument(tree.without(key));
  }

  RunDocument withoutTarget() {
    return tree.get("keep") instanceof Node.Mapping keep
        ? with("/keep", keep.without("rows"))
        : this;
  }

  String text(String pointer) {
    return Place.root(Source.of("", ""), tree).following(pointer).spelling();
  }

  /**
   * The scaled run's jobs have no spare time, so resuming is enabled: an interrupted job keeps its
   * rows.
   *
   * @param yield that of the measured case. With {@code keep}, the run gets a budget for the
   *     target's rows
   */
  RunDocument scaledTo(Benchmark.Target target, long jobs, Yield yield) {
    long rows = target.records();
    RunDocument counted =
        tree.get("keep") == null
            ? with("/invocation/num_records", Node.of(rows))
            : with("/keep/rows", Node.of(rows))
                .with("/invocation/num_records", Node.of(yield.budgetFor(rows).orElse(2 * rows)));
    Node.Mapping tasks = Node.Mapping.EMPTY.with("count", Node.of(jobs)).with("split", "even");
    String maxConcurrent = text("/array_tasks/max_concurrent");
    return counted
        .renamed("sized")
        .with(
            "/invocation/resume",
            Node.of(text("/invocation/resume").equals("always") ? "always" : "if_possible"))
        .with(
            "/array_tasks",
            maxConcurrent.isEmpty()
                ? tasks
                : tasks.with(
                    "max_concurrent", Node.of(Math.min(jobs, Long.parseLong(maxConcurrent)))))
        .with("/submission/time_limit", Node.of(TimeLimit.withDays(target.jobTime().seconds())));
  }

  /** Changes the name, so that the run is not mistaken for an edit of the base run. */
  RunDocument renamed(String ending) {
    return with("/name", Node.of(fitting(text("/name") + "-" + ending).text()));
  }

  /** A name that is too long is shortened, and stays unique. */
  static Identifier fitting(String name) {
    return new Identifier(
        name.length() <= Identifier.LONGEST
            ? name
            : RunId.of(name, Sha256.of(Canonical.COMPACT, Node.of(name))).text());
  }

  Source as(String file) {
    return new Source(file, Canonical.PRETTY.bytes(tree));
  }

  /**
   * Makes paths absolute, for a file that will be stored outside the folder that its paths are
   * relative to.
   */
  public RunDocument movedFrom(AbsolutePath folder) {
    RunDocument moved = this;
    List<String> pointers = new ArrayList<>(PATHS);
    for (int i = 0; !text("/keep/not_in/" + i + "/path").isEmpty(); i++) {
      pointers.add("/keep/not_in/" + i + "/path");
    }
    for (int d = 0; !text("/deployments/" + d + "/model").isEmpty(); d++) {
      // These two values may be names instead of paths: a model on the Hub, and a program on PATH.
      Stream.of("/deployments/" + d + "/model")
          .filter(model -> new Model(text(model)).path().isPresent())
          .forEach(pointers::add);
      Stream.of("/deployments/" + d + "/server/command/0")
          .filter(program -> text(program).contains("/"))
          .forEach(pointers::add);
    }
    for (String pointer : pointers) {
      String path = text(pointer);
      if (!path.isEmpty() && AuthoredPath.FORMAT.accepts(path)) {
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

  private static Node written(Node normalized, Place authored) {
    return switch (normalized) {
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
      default -> normalized;
    };
  }
}
