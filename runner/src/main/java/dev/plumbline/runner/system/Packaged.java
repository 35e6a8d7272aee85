package dev.plumbline.runner.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;

/** Text that ships inside the jar. */
public final class Packaged {
  /** This release of Plumbline. */
  public static final String VERSION = text("version.txt");

  private Packaged() {}

  public static String text(String name) {
    try (InputStream input = Packaged.class.getResourceAsStream("/" + name)) {
      return new String(requireNonNull(input, name).readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new IllegalStateException("the jar is damaged", failure);
    }
  }
}
