package dev.plumbline.parse;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;

/** Reads one YAML 1.1 document into located nodes, with aliases and merge keys expanded. */
public final class YamlReader {
  private final Parser parser;
  private final Limits limits;
  private final Map<String, Anchored> anchors = new HashMap<>();

  // An alias shares its anchor's nodes, but counts as if they were written out again.
  private long nodes;
  private long characters;
  private int deepest;

  private record Anchored(Node node, long nodes, long characters, int height) {}

  private YamlReader(YamlCursor cursor, Limits limits) {
    this.parser = new ParserImpl(cursor, new LoaderOptions());
    this.limits = limits;
  }

  public static Node read(byte[] bytes, Limits limits) throws Malformed {
    YamlCursor cursor = new YamlCursor(bytes);
    try {
      return new YamlReader(cursor, limits).document();
    } catch (MarkedYAMLException exception) {
      throw YamlErrors.explain(exception, bytes);
    } catch (YAMLException | IllegalArgumentException _) {
      // The scanner throws these, without a place, for numbers in escapes and directives.
      throw YamlErrors.invalid(cursor.getMark().getIndex());
    }
  }

  private Node document() throws Malformed {
    parser.getEvent();
    if (parser.getEvent().is(Event.ID.StreamEnd)) {
      return Node.Null.VALUE;
    }
    Node root = value(1);
    parser.getEvent();
    if (!parser.checkEvent(Event.ID.StreamEnd)) {
      throw Malformed.syntax(
          start(parser.getEvent()),
          "a second YAML document starts here",
          "a file holds one document: remove this `---` line, or split the file");
    }
    return root;
  }

  private Node value(int depth) throws Malformed {
    NodeEvent event = (NodeEvent) parser.getEvent();
    if (event instanceof AliasEvent) {
      return alias(event, depth);
    }
    long nodesBefore = nodes;
    long charactersBefore = characters;
    int deepestBefore = deepest;
    deepest = 0;
    Node node =
        event instanceof ScalarEvent scalar
            ? scalar(scalar, depth)
            : collection((CollectionStartEvent) event, depth);
    if (event.getAnchor() != null) {
      anchors.put(
          event.getAnchor(),
          new Anchored(node, nodes - nodesBefore, characters - charactersBefore, deepest - depth));
    }
    deepest = Math.max(deepest, deepestBefore);
    return node;
  }

  private Node alias(NodeEvent event, int depth) throws Malformed {
    Anchored anchored = anchors.get(event.getAnchor());
    if (anchored == null) {
      throw Malformed.syntax(
          start(event),
          "`*` starts an alias, and no finished value above has an anchor of this name",
          "put the value in quotes if it is text, or mark a value above with `&name`");
    }
    count(event, anchored.nodes, anchored.characters, depth + anchored.height);
    return anchored.node;
  }

  private Node scalar(ScalarEvent event, int depth) throws Malformed {
    String text = event.getValue();
    count(event, 1, text.length(), depth - 1);
    Span span = new Span(start(event), event.getEndMark().getIndex());
    if (event.getTag() != null && !event.getTag().equals("!")) {
      return YamlScalars.tagged(event.getTag(), text, span);
    }
    return event.getImplicit().canOmitTagInPlainScalar()
        ? YamlScalars.plain(text, span)
        : Encoding.text(text, span);
  }

  private Node collection(CollectionStartEvent event, int depth) throws Malformed {
    count(event, 1, 0, depth);
    boolean isList = event.is(Event.ID.SequenceStart);
    Node node = isList ? sequence(event, depth) : mapping(event, depth);
    String tag = requireNonNullElse(event.getTag(), "!");
    return tag.equals("!") || tag.equals(YamlScalars.STANDARD_TAG + (isList ? "seq" : "map"))
        ? node
        : YamlScalars.unknownTag(node.span());
  }

  private Node sequence(Event first, int depth) throws Malformed {
    List<Node> items = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      items.add(value(depth + 1));
    }
    return new Node.Sequence(items, spanToEnd(first));
  }

  private Node mapping(Event first, int depth) throws Malformed {
    List<Node.Entry> entries = new ArrayList<>();
    List<Node.Entry> inherited = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      int start = start(parser.peekEvent());
      if (!(value(depth + 1) instanceof Node.Scalar key)) {
        throw Malformed.syntax(
            start,
            "a list or an object is used as a key",
            "put a value that starts with `{{` or `[` in quotes");
      }
      Node value = value(depth + 1);
      if (key instanceof Node.Foreign && key.text().equals("<<")) {
        inherited.addAll(merged(value, start));
      } else {
        entries.add(new Node.Entry(key, value));
      }
    }
    if (!inherited.isEmpty()) {
      Set<String> names = new HashSet<>(entries.stream().map(Node.Entry::name).toList());
      inherited.stream().filter(entry -> names.add(entry.name())).forEachOrdered(entries::add);
    }
    return new Node.Mapping(entries, spanToEnd(first));
  }

  private static List<Node.Entry> merged(Node value, int offset) throws Malformed {
    List<Node.Entry> entries = new ArrayList<>();
    for (Node source : value instanceof Node.Sequence list ? list.items() : List.of(value)) {
      if (!(source instanceof Node.Mapping mapping)) {
        throw Malformed.syntax(
            offset, "`<<` merges objects, and this is not one", "write `<<: *anchor` of an object");
      }
      entries.addAll(mapping.entries());
    }
    return entries;
  }

  private void count(Event event, long moreNodes, long moreCharacters, int level) throws Malformed {
    nodes += moreNodes;
    characters += moreCharacters;
    deepest = Math.max(deepest, level);
    if (level > Limits.DEPTH) {
      throw Malformed.tooDeep(start(event));
    }
    if (nodes > limits.nodes()) {
      throw Malformed.tooManyNodes(start(event), limits);
    }
    if (characters > Limits.EXPANDED_TEXT) {
      throw new Malformed(
          Code.LIMIT,
          start(event),
          "aliases expand the file to more than " + (Limits.EXPANDED_TEXT >> 20) + " MiB of text",
          "keep bulk data in a seed file");
    }
  }

  private Span spanToEnd(Event first) {
    return new Span(start(first), parser.getEvent().getEndMark().getIndex());
  }

  private static int start(Event event) {
    return event.getStartMark().getIndex();
  }
}
