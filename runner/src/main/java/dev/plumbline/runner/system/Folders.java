package dev.plumbline.runner.system;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Lists, creates and removes folders. */
public final class Folders {
  private Folders() {}

  /** The folder's entries, sorted. */
  @SuppressWarnings("StreamResourceLeak") // `sorted` closes it.
  public static List<Path> list(Path folder) throws IOException {
    return sorted(() -> Files.list(folder));
  }

  /** The same, but empty for a folder that cannot be listed. */
  public static List<Path> listIfAny(Path folder) {
    try {
      return Reads.isDirectory(folder) ? list(folder) : List.of();
    } catch (IOException _) {
      return List.of();
    }
  }

  /** The folder and all below it, sorted. A failed read is repeated, and not the whole walk. */
  public static List<Path> walk(Path folder) throws IOException {
    List<Path> found = new ArrayList<>(List.of(folder));
    for (int next = 0; next < found.size(); next++) {
      Path path = found.get(next);
      if (Reads.patiently(
              () ->
                  Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS))
          .isDirectory()) {
        found.addAll(list(path));
      }
    }
    return found.stream().sorted().toList();
  }

  /** The folder and all below it, sorted, with the contents of linked folders. */
  @SuppressWarnings("StreamResourceLeak") // `sorted` closes it.
  public static List<Path> walkThroughLinks(Path folder) throws IOException {
    return sorted(() -> Files.walk(folder, FileVisitOption.FOLLOW_LINKS));
  }

  private static List<Path> sorted(Reads.Read<Stream<Path>> open) throws IOException {
    return Reads.patiently(() -> {
      try (Stream<Path> entries = open.run()) {
        return entries.sorted().toList();
      } catch (UncheckedIOException failure) {
        throw requireNonNull(failure.getCause());
      }
    });
  }

  /** Creates a folder and any missing parents. */
  public static Path make(Path folder, FileAttribute<?>... attributes) throws IOException {
    try {
      return Reads.patiently(() -> Files.createDirectories(folder, attributes));
    } catch (FileAlreadyExistsException failure) {
      // The JDK says this too if it has failed to look at a folder that exists.
      if (Reads.isDirectory(folder)) {
        return folder;
      }
      throw failure;
    }
  }

  /** Creates a folder and any missing parents, with access for the owner only. */
  public static Path makePrivate(Path folder) throws IOException {
    return Reads.isDirectory(folder)
        ? folder
        : make(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  /** Removes a folder that Plumbline created, ignoring errors. It does not follow links. */
  public static void discard(Path folder) {
    try {
      for (Path path : walk(folder).reversed()) {
        Reads.patiently(() -> Files.deleteIfExists(path));
      }
    } catch (IOException _) {
      // Leftover files use disk space, but are never read.
    }
  }

  /** A new folder for temporary work. Closing it deletes the folder. */
  public record Scratch(Path path) implements AutoCloseable {
    /** The folder gets default permissions, so that it can be renamed into place. */
    public static Scratch in(Path parent) throws RunnerException {
      try {
        return new Scratch(
            Files.createDirectory(make(parent).resolve(".plumb." + UUID.randomUUID() + ".tmp")));
      } catch (IOException failure) {
        throw RunnerException.unwritable(parent, failure);
      }
    }

    /** A temporary folder on this machine that no other user can read. */
    public static Scratch temporary(Host host) throws RunnerException {
      Path parent =
          host.resolve(
              Path.of(
                  host.setting("TMPDIR")
                      .filter(path -> Reads.isDirectory(Path.of(path)))
                      .orElse("/tmp")));
      try {
        return new Scratch(Files.createTempDirectory(parent, "plumb."));
      } catch (IOException failure) {
        throw RunnerException.unwritable(parent, failure);
      }
    }

    @Override
    public void close() {
      discard(path);
    }
  }
}
