package dev.plumbline.runner.system;

import static java.util.Objects.requireNonNull;

import dev.plumbline.document.Node;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * Writes a value as block YAML with sorted keys, except in an inline builder, where order has a
 * meaning.
 */
public final class YamlText {
  private YamlText() {}

  public static String of(Node value) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setSplitLines(false);
    return new Yaml(options).dump(plain(value, true));
  }

  private static @Nullable Object plain(Node node, boolean sorts) {
    return switch (node) {
      case Node.Mapping mapping -> {
        Map<Object, @Nullable Object> members = sorts ? new TreeMap<>() : new LinkedHashMap<>();
        mapping
            .entries()
            .forEach(entry ->
                members.put(
                    sorts ? entry.name() : requireNonNull(plain(entry.key(), false)),
                    plain(entry.value(), sorts && !entry.name().equals("inline"))));
        yield members;
      }
      case Node.Sequence list ->
          new ArrayList<>(list.items().stream().map(item -> plain(item, sorts)).toList());
      case Node.Null _ -> null;
      case Node.Bool bool -> bool.value();
      case Node.Int number -> number.value();
      case Node.Real number -> number.value();
      case Node.Scalar text -> text.text();
    };
  }
}
