package dev.plumbline.runner.system;

import dev.plumbline.audit.RunView;
import dev.plumbline.diagnostics.Code;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads from a shared disk, which may fail one call and answer the next. */
public final class Reads {
  private static final List<Duration> PAUSES =
      Stream.of(10, 50, 250, 1000).map(Duration::ofMillis).toList();

  private Reads() {}

  /** A read that can be repeated. */
  @FunctionalInterface
  public interface Read<T> {
    T run() throws IOException;
  }

  /** Tries again for about a second while the error is one that passes. */
  public static <T> T patiently(Read<T> read) throws IOException {
    for (Duration pause : PAUSES) {
      try {
        return read.run();
      } catch (IOException failure) {
        if (!RunView.isTemporary(Sources.reason(failure))) {
          throw failure;
        }
        Interrupt.sleep(pause);
      }
    }
    return read.run();
  }

  /** For work of many reads, of which a failed one may look like a missing or changed file. */
  public static <T> T beforeGivingUp(RunnerException.Work<T> work) throws RunnerException {
    for (Duration pause : PAUSES.subList(0, 3)) {
      try {
        return work.run();
      } catch (RunnerException _) {
        Interrupt.sleep(pause);
      }
    }
    return work.run();
  }

  /**
   * Unlike {@link Files#exists}, it tries a failed read again. It is still false if the disk never
   * answers, so use {@link #isMissing} to decide that a file is gone.
   */
  public static boolean exists(Path path, LinkOption... options) {
    return attributes(path, options).isPresent();
  }

  /** Whether the disk says that there is no such file. False if it does not answer. */
  public static boolean isMissing(Path path, LinkOption... options) {
    try {
      patiently(() -> Files.readAttributes(path, BasicFileAttributes.class, options));
      return false;
    } catch (IOException failure) {
      return failure instanceof NoSuchFileException;
    }
  }

  public static boolean isSymbolicLink(Path path) {
    return attributes(path, LinkOption.NOFOLLOW_LINKS)
        .filter(BasicFileAttributes::isSymbolicLink)
        .isPresent();
  }

  public static boolean isDirectory(Path path) {
    return attributes(path).filter(BasicFileAttributes::isDirectory).isPresent();
  }

  public static boolean isRegularFile(Path path) {
    return attributes(path).filter(BasicFileAttributes::isRegularFile).isPresent();
  }

  /** 0 for a file that does not exist. If the disk does not answer, the error is temporary. */
  public static long size(Path file) throws RunnerException {
    try {
      return patiently(() -> Files.size(file));
    } catch (IOException failure) {
      if (RunView.isTemporary(Sources.reason(failure))) {
        throw RunnerException.unreadable(Code.UNAVAILABLE, file, failure);
      }
      return 0;
    }
  }

  /** When the file, or the link itself, was last written. Empty if that cannot be read. */
  public static Optional<Instant> modified(Path path) {
    return attributes(path, LinkOption.NOFOLLOW_LINKS)
        .map(found -> found.lastModifiedTime().toInstant());
  }

  public static boolean isReadable(Path path) {
    return allows(path, AccessMode.READ);
  }

  public static boolean isWritable(Path path) {
    return allows(path, AccessMode.WRITE);
  }

  public static boolean isExecutable(Path path) {
    return allows(path, AccessMode.EXECUTE);
  }

  public static Path realPath(Path path) throws IOException {
    return patiently(path::toRealPath);
  }

  public static boolean isSameFile(Path left, Path right) throws IOException {
    return patiently(() -> Files.isSameFile(left, right));
  }

  public static byte[] allBytes(Path file) throws IOException {
    return patiently(() -> Files.readAllBytes(file));
  }

  public static FileChannel open(Path file) throws IOException {
    return patiently(() -> FileChannel.open(file));
  }

  private static boolean allows(Path path, AccessMode mode) {
    try {
      return patiently(() -> {
        path.getFileSystem().provider().checkAccess(path, mode);
        return true;
      });
    } catch (IOException _) {
      return false;
    }
  }

  static Optional<BasicFileAttributes> attributes(Path path, LinkOption... options) {
    try {
      return Optional.of(
          patiently(() -> Files.readAttributes(path, BasicFileAttributes.class, options)));
    } catch (IOException _) {
      return Optional.empty();
    }
  }
}
