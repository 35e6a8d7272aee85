package dev.plumbline.audit;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.state.FileFacts;
import java.util.List;
import java.util.Optional;

/** A run folder, wherever it lies now. It follows no link, and is used from several threads. */
public interface RunView {
  /** What diagnostics call this path. */
  String name(RelativePath path);

  /** The names in a folder, sorted. */
  Entry<List<String>> list(RelativePath folder);

  /** A regular file's bytes, unless there are more than {@code mostBytes}. */
  Entry<byte[]> read(RelativePath file, int mostBytes);

  /** The facts of each data file, in the same order. One of another size need not be read. */
  List<FileFacts> inspect(List<Listed> files);

  /**
   * A folder outside the run's. Empty if this is a copy of the run that belongs in {@code home}:
   * its dataset may then be on another machine.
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

  /** {@code isPrivate} if it has no group or other permissions, and a file no second hard link. */
  record Present<T>(T content, boolean isPrivate) implements Entry<T> {}

  /** There is nothing of that name. */
  record Absent<T>() implements Entry<T> {}

  /** A file of more bytes than were asked for. */
  record TooLarge<T>() implements Entry<T> {}

  /**
   * {@code reason} completes "cannot be read: ...".
   *
   * @param isTemporary whether the file system has failed, and the file itself may be sound
   */
  record Unusable<T>(String reason, boolean isTemporary) implements Entry<T> {}
}
