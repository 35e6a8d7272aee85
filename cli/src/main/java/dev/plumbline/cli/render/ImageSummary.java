package dev.plumbline.cli.render;

import dev.plumbline.lock.ImageRegistry;
import java.util.List;

/** Renders images as text. */
public final class ImageSummary {
  private ImageSummary() {}

  public static String table(ImageRegistry registry) {
    if (registry.images().isEmpty()) {
      return "no images; add one with `plumb image add`\n";
    }
    return Columns.table(
        registry.images().stream()
            .map(entry -> List.of(entry.name().text(), server(entry), entry.path().text()))
            .toList());
  }

  public static String text(ImageRegistry.Entry entry) {
    return Columns.table(
        List.of(
            List.of("Name", entry.name().text()),
            List.of(
                "Server",
                server(entry)
                    + entry.fact("executable_path").map(path -> ", at " + path).orElse("")),
            List.of("File", entry.path().text()),
            List.of("Digest", entry.sha256().hex())));
  }

  private static String server(ImageRegistry.Entry entry) {
    return entry
        .fact("server_type")
        .map(type -> type + " " + entry.fact("runtime_version").orElse(""))
        .orElse("none");
  }
}
