package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;

/** Text that ships inside the jar. */
final class Resources {
  private Resources() {}

  static String text(String name) {
    try (InputStream input = Resources.class.getResourceAsStream("/" + name)) {
      return new String(requireNonNull(input, name).readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new IllegalStateException("the jar is damaged", failure);
    }
  }
}
