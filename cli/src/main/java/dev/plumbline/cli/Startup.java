package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.parse.JsonReader;
import dev.plumbline.parse.Malformed;

/** Reduces the one-time JVM costs that the start-up cache cannot remove. */
final class Startup {
  private Startup() {}

  /**
   * The first use of Jackson, of SHA-256, of a pattern switch and of a record's {@code equals} each
   * take 10 to 20 ms. Another core does that work while the arguments are parsed.
   */
  static void prepareInBackground() {
    Thread.ofPlatform().daemon().start(Startup::useEachOnce);
  }

  private static void useEachOnce() {
    try {
      Node value = JsonReader.read("[0]".getBytes(UTF_8), Limits.FILE);
      var _ = Sha256.of(Canonical.COMPACT, value).equals(Sha256.of(new byte[0]));
    } catch (Malformed impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
