package dev.plumbline.runner.system;

import static java.util.Objects.requireNonNull;

import dev.plumbline.document.Canonical;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import java.util.UUID;

/** Writes a file so that a reader sees all of the old one or all of the new, even after a crash. */
public final class AtomicFile {
  private static final String TEMPORARY = ".state.";

  private AtomicFile() {}

  /** Produces the content. */
  @FunctionalInterface
  public interface Content {
    void writeTo(Canonical.Sink sink);
  }

  public static void replace(Path named, byte[] bytes) throws IOException {
    replace(named, sink -> sink.accept(bytes, 0, bytes.length));
  }

  public static void replace(Path named, Content content) throws IOException {
    if (Reads.exists(named) && !Reads.isRegularFile(named)) {
      // A device or pipe, such as /dev/stdout, must be written to and not replaced.
      try (OutputStream output = Files.newOutputStream(named)) {
        stream(content, output);
      }
      return;
    }
    Path target = Reads.exists(named) ? Reads.realPath(named) : named;
    Path temporary = target.resolveSibling(".plumb." + UUID.randomUUID() + ".tmp");
    try {
      writeDurably(temporary, content);
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Reads.patiently(() -> Files.deleteIfExists(temporary));
    }
  }

  /** Flushes a finished file to disk, and then renames it to {@code target}. */
  public static void moveIntoPlace(Path finished, Path target) throws IOException {
    try (FileChannel file = Reads.open(finished)) {
      file.force(true);
    }
    Folders.make(requireNonNull(target.getParent()));
    Files.move(finished, target, StandardCopyOption.ATOMIC_MOVE);
  }

  /**
   * Creates a private record that only one writer may create. A hard link does that on every
   * cluster file system, where a lock may not.
   *
   * @return whether the record now has these bytes, whoever wrote them
   */
  public static boolean createRecord(Path record, byte[] bytes) throws IOException {
    Path temporary = temporaryBeside(record);
    try {
      writePrivately(temporary, bytes);
      Files.createLink(record, temporary);
    } catch (FileAlreadyExistsException _) {
      removeTemporaryLinks(record);
      BasicFileAttributes found =
          Reads.patiently(() ->
              Files.readAttributes(record, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS));
      return found.isRegularFile()
          && found.size() == bytes.length
          && Arrays.equals(Reads.allBytes(record), bytes);
    } finally {
      Reads.patiently(() -> Files.deleteIfExists(temporary));
    }
    syncFolder(requireNonNull(record.getParent()));
    return true;
  }

  /**
   * A writer that was killed just after making the link has left the record with two names, and
   * data-designer-slurm refuses such a file.
   */
  private static void removeTemporaryLinks(Path record) throws IOException {
    if (Reads.patiently(() -> Files.getAttribute(record, "unix:nlink", LinkOption.NOFOLLOW_LINKS))
        .equals(1)) {
      return;
    }
    for (Path each : Folders.list(requireNonNull(record.getParent()))) {
      try {
        if (each.getFileName().toString().startsWith(TEMPORARY) && Reads.isSameFile(each, record)) {
          Reads.patiently(() -> Files.deleteIfExists(each));
        }
      } catch (NoSuchFileException _) {
        // Its writer is alive, and has removed it.
      }
    }
  }

  /** Replaces a private record. */
  public static void replaceRecord(Path record, byte[] bytes) throws IOException {
    Path temporary = temporaryBeside(record);
    try {
      writePrivately(temporary, bytes);
      Files.move(temporary, record, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Reads.patiently(() -> Files.deleteIfExists(temporary));
    }
  }

  /** Flushes a folder's entries to disk, so that they survive a crash. */
  public static void syncFolder(Path path) throws IOException {
    try (FileChannel folder = Reads.open(path)) {
      folder.force(true);
    }
  }

  private static Path temporaryBeside(Path record) {
    return record.resolveSibling(
        TEMPORARY
            + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits())
            + ".tmp");
  }

  private static void writePrivately(Path path, byte[] bytes) throws IOException {
    writeDurably(
        path,
        sink -> sink.accept(bytes, 0, bytes.length),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
  }

  private static void writeDurably(Path path, Content content, FileAttribute<?>... attributes)
      throws IOException {
    try (FileChannel file =
        FileChannel.open(
            path, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), attributes)) {
      stream(content, Channels.newOutputStream(file));
      file.force(true);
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
