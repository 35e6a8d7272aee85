package dev.plumbline.runner.system;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Tells from the times that a file system keeps whether a file or folder may have changed. */
public final class FileChanges {
  private static final int MOST_FILES = 100_000;

  private FileChanges() {}

  /**
   * Also looks at the links that lead to the path. False if it cannot be read, or has too many
   * files to look at.
   */
  public static boolean isUntouchedSince(Path path, Instant time) {
    try (Stream<Path> walk = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files = walk.limit(MOST_FILES + 1).toList();
      if (files.size() > MOST_FILES) {
        return false;
      }
      for (Path link :
          Stream.iterate(path, Objects::nonNull, Path::getParent)
              .filter(Files::isSymbolicLink)
              .toList()) {
        if (isNewer(link, time)) {
          return false;
        }
      }
      for (Path file : files) {
        if (isNewer(file, time) || isNewer(file.toRealPath(), time)) {
          return false;
        }
      }
      return true;
    } catch (IOException | UncheckedIOException _) {
      return false;
    }
  }

  /** Unlike the time of modification, this one cannot be set back. */
  private static boolean isNewer(Path file, Instant time) throws IOException {
    return ((FileTime) Files.getAttribute(file, "unix:ctime", LinkOption.NOFOLLOW_LINKS))
        .toInstant()
        .isAfter(time);
  }
}
