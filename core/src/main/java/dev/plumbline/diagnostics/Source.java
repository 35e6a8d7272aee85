package dev.plumbline.diagnostics;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The content of one file, under the name that diagnostics give it. */
public final class Source {
  private final String name;
  private final byte[] bytes;

  /** Takes ownership of {@code bytes}: a plan can be hundreds of megabytes, so none is copied. */
  public Source(String name, byte[] bytes) {
    this.name = name;
    this.bytes = bytes;
  }

  public static Source of(String name, String text) {
    return new Source(name, text.getBytes(UTF_8));
  }

  public String name() {
    return name;
  }

  /** The content itself, which the caller must not modify. */
  public byte[] bytes() {
    return bytes;
  }

  @Override
  public String toString() {
    return name;
  }
}
