package dev.plumbline.runner.system;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells from the times that a file system keeps when a file or folder last changed. */
public final class FileChanges {
  private static final int MOST_FILES = 100_000;

  private FileChanges() {}

  /**
   * Also looks at the links and moved folders that lead to the path, but at nothing below {@code
   * ignored}. Empty if it cannot be read, or has too many files.
   */
  public static Optional<Instant> latest(Path path, Path ignored) {
    try (Stream<Path> walk = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files =
          walk.filter(file -> path.startsWith(ignored) || !file.startsWith(ignored))
              .limit(MOST_FILES + 1)
              .toList();
      if (files.size() > MOST_FILES) {
        return Optional.empty();
      }
      List<Instant> times = new ArrayList<>();
      for (Path link :
          Stream.iterate(path, Objects::nonNull, Path::getParent)
              .filter(Reads::isSymbolicLink)
              .toList()) {
        times.add(timeOf(link));
      }
      for (Path folder = path.getParent(); folder != null; folder = folder.getParent()) {
        // New entries change both times of a folder, and moving it changes only one.
        Instant changed = timeOf(folder);
        if (Reads.modified(folder).filter(changed::isAfter).isPresent()) {
          times.add(changed);
        }
      }
      for (Path file : files) {
        times.addAll(List.of(timeOf(file), timeOf(Reads.realPath(file))));
      }
      return Optional.of(Collections.max(times));
    } catch (IOException | UncheckedIOException _) {
      return Optional.empty();
    }
  }

  /** When a path that does not exist may have been deleted. */
  public static Optional<Instant> latestRemoval(Path path) {
    return Stream.iterate(path, Objects::nonNull, Path::getParent)
        .filter(Reads::isDirectory)
        .findFirst()
        .flatMap(Reads::modified);
  }

  /** Unlike the time of modification, this one cannot be set back. */
  private static Instant timeOf(Path file) throws IOException {
    return ((FileTime)
            Reads.patiently(
                () -> Files.getAttribute(file, "unix:ctime", LinkOption.NOFOLLOW_LINKS)))
        .toInstant();
  }
}
