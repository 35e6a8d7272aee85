package dev.plumbline.runner.workspace;

import dev.plumbline.runner.process.Interrupt;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/**
 * The right to edit a file for a moment, held as a marker beside it. Cluster file systems may lack
 * locks.
 */
record Turn(Path marker) implements AutoCloseable {
  /** An edit takes milliseconds, so a marker this old is a dead process's. */
  private static final Duration ABANDONED = Duration.ofSeconds(30);

  static Turn at(Path file) throws IOException {
    Path marker = file.resolveSibling("." + file.getFileName() + ".editing");
    Instant patience = Instant.now().plus(ABANDONED);
    while (true) {
      try {
        return new Turn(Files.createFile(marker));
      } catch (FileAlreadyExistsException _) {
        if (Instant.now().isAfter(patience)) {
          Files.deleteIfExists(marker);
        }
        Interrupt.sleep(Duration.ofMillis(20));
      }
    }
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(marker);
  }
}
