package dev.plumbline.audit;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.state.FileFacts;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A run folder at its current location. A view follows no links, and is used from several threads.
 */
public interface RunView {
  /** What diagnostics call this path. */
  String name(RelativePath path);

  /** The names in a folder, sorted. */
  Entry<List<String>> list(RelativePath folder);

  /** A regular file's bytes, unless there are more than {@code maxBytes}. */
  Entry<byte[]> read(RelativePath file, int maxBytes);

  /**
   * The facts of each data file, in the same order. A file with the wrong size need not be read.
   */
  List<FileFacts> inspect(List<Listed> files);

  /**
   * A folder outside the run's folder. Empty if this view is a copy of the run that belongs in
   * {@code home}, because the dataset may then be on another machine.
   */
  default Optional<Folder> outside(AbsolutePath home, AbsolutePath folder) {
    return Optional.empty();
  }

  /** One folder of a view. */
  record Folder(RunView view, RelativePath path) {}

  /** A data file, and the size that it should have. */
  record Listed(RelativePath path, long size) {}

  /** What a path turned out to be. */
  sealed interface Entry<T> {}

  /**
   * {@code isPrivate} is true if the entry has no group or other permissions and, for a file, no
   * second hard link.
   */
  record Present<T>(T content, boolean isPrivate) implements Entry<T> {}

  /** There is nothing of that name. */
  record Absent<T>() implements Entry<T> {}

  /** A file that is larger than the requested limit. */
  record TooLarge<T>() implements Entry<T> {}

  /** {@code reason} completes "cannot be read: ...". */
  record Unusable<T>(String reason) implements Entry<T> {}

  /** Whether the file system gives this reason while its server is away. The file may be intact. */
  static boolean isTemporary(String reason) {
    return Stream.of(
            "stale file handle",
            "stale nfs file handle",
            "input/output error",
            "timed out",
            "temporarily unavailable",
            "transport endpoint",
            "too many open files",
            "host is down")
        .anyMatch(reason::contains);
  }
}
