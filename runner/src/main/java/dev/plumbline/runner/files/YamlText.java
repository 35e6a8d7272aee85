package dev.plumbline.runner.files;

import dev.plumbline.document.Node;
import java.util.ArrayList;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Writes a value as block YAML with sorted keys. */
public final class YamlText {
  private YamlText() {}

  public static String of(Node value) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setSplitLines(false);
    return new Yaml(options).dump(plain(value));
  }

  private static @Nullable Object plain(Node node) {
    return switch (node) {
      case Node.Mapping mapping -> {
        Map<String, @Nullable Object> members = new TreeMap<>();
        mapping.entries().forEach(entry -> members.put(entry.name(), plain(entry.value())));
        yield members;
      }
      case Node.Sequence list ->
          new ArrayList<>(list.items().stream().map(YamlText::plain).toList());
      case Node.Null _ -> null;
      case Node.Bool bool -> bool.value();
      case Node.Int number -> number.value();
      case Node.Real number -> number.value();
      case Node.Scalar text -> text.text();
    };
  }
}
