package dev.plumbline.runner.files;

import static java.util.Objects.requireNonNull;

import dev.plumbline.document.Canonical;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** Writes a file so that a reader sees all of the old one or all of the new, even after a crash. */
public final class AtomicFile {
  private AtomicFile() {}

  /** Produces the content. */
  @FunctionalInterface
  public interface Content {
    void writeTo(Canonical.Sink sink);
  }

  public static void replace(Path named, Content content) throws IOException {
    if (Files.exists(named) && !Files.isRegularFile(named)) {
      // A device or pipe, such as /dev/stdout, must be written to and not replaced.
      try (OutputStream output = Files.newOutputStream(named)) {
        stream(content, output);
      }
      return;
    }
    Path target = Files.exists(named) ? named.toRealPath() : named;
    Path temporary = target.resolveSibling(".plumb." + UUID.randomUUID() + ".tmp");
    try {
      try (FileChannel file =
          FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        stream(content, Channels.newOutputStream(file));
        file.force(true);
      }
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  public static void stream(Content content, OutputStream output) throws IOException {
    try {
      content.writeTo((bytes, offset, length) -> {
        try {
          output.write(bytes, offset, length);
        } catch (IOException failure) {
          throw new UncheckedIOException(failure);
        }
      });
    } catch (UncheckedIOException failure) {
      throw requireNonNull(failure.getCause());
    }
  }
}
