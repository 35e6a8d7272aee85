package dev.plumbline.runner.system;

import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.parse.JsonReader;
import dev.plumbline.parse.Malformed;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Strictness;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads JSON that another program wrote, where an error needs no line number. */
public final class Json {
  private static final Limits LIMITS = new Limits(64 << 20, 4_000_000);

  private Json() {}

  public static Optional<Node> parse(byte[] bytes) {
    try {
      return Optional.of(JsonReader.read(bytes, LIMITS));
    } catch (Malformed _) {
      return Optional.empty();
    }
  }

  public static <T> Optional<T> bind(Shape<T> shape, byte[] bytes) {
    return parse(bytes).flatMap(node -> bind(shape, node).value());
  }

  public static <T> Result<T> bind(Shape<T> shape, Node node) {
    Findings findings = new Findings();
    T value =
        shape.read(Place.root(Source.of("", ""), node), Strictness.AUTHORED, findings).value();
    return findings.result(() -> value);
  }

  public static List<Node> items(@Nullable Node list) {
    return list instanceof Node.Sequence sequence ? sequence.items() : List.of();
  }

  public static List<String> strings(@Nullable Node list) {
    return items(list).stream().map(item -> ((Node.Scalar) item).text()).toList();
  }

  public static boolean isTrue(@Nullable Node value) {
    return value instanceof Node.Bool bool && bool.value();
  }

  public static long number(@Nullable Node node) {
    return node instanceof Node.Int number ? number.value().longValue() : 0;
  }
}
