package dev.plumbline.runner.locking.images;

import dev.plumbline.runner.system.Interrupt;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;

/**
 * An exclusive lock for editing a file, implemented as a marker file beside it. Cluster file
 * systems may lack real locks.
 */
record EditLock(Path marker) implements AutoCloseable {
  /** An edit takes milliseconds, so a marker that stays this long belongs to a dead process. */
  private static final Duration ABANDONED = Duration.ofSeconds(30);

  static EditLock at(Path file) throws IOException {
    Path marker = file.resolveSibling("." + file.getFileName() + ".editing");
    // Clocks differ between hosts, so a marker's age is measured from when this process first saw
    // it.
    FileTime seen = null;
    Instant seenSince = Instant.now();
    while (true) {
      try {
        return new EditLock(Files.createFile(marker));
      } catch (FileAlreadyExistsException _) {
        Interrupt.sleep(Duration.ofMillis(20));
      }
      try {
        FileTime created = Files.getLastModifiedTime(marker);
        if (!created.equals(seen)) {
          seen = created;
          seenSince = Instant.now();
        } else if (Instant.now().isAfter(seenSince.plus(ABANDONED))) {
          Files.delete(marker);
        }
      } catch (NoSuchFileException _) {
        // Its owner has just finished.
      }
    }
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(marker);
  }
}
