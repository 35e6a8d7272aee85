package dev.plumbline.runner.clean;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Files that nothing needs any more. Neither {@code verify} nor a merge reads them, so it does no
 * harm if only some are deleted.
 *
 * @param owner a run's id, or the name of a folder in the workspace
 */
public record Leftover(Kind kind, String owner, List<Path> paths) {
  /** What the files were for. */
  public enum Kind {
    WORK_FOLDERS,
    LOST_ATTEMPTS,
    REUSED_COPIES,
    RUNTIME,
    PYTHON,
    SERVER_CACHES,
    CONVERTED_SEEDS,
    PREVIEW,
    UNFINISHED_FILES
  }

  /** A file with a second link frees nothing, and does not count. */
  public long bytes() {
    long total = 0;
    for (Path root : paths) {
      try {
        for (Path file : Folders.walk(root)) {
          Map<String, Object> facts =
              Reads.patiently(() ->
                  Files.readAttributes(
                      file, "unix:size,nlink,isRegularFile", LinkOption.NOFOLLOW_LINKS));
          total +=
              Boolean.TRUE.equals(facts.get("isRegularFile"))
                      && Integer.valueOf(1).equals(facts.get("nlink"))
                  ? (long) requireNonNull(facts.get("size"))
                  : 0;
        }
      } catch (IOException _) {
        // Another process is deleting them.
      }
    }
    return total;
  }

  /** Deletes the paths in their order. It follows no link. */
  public void delete() throws RunnerException {
    for (Path path : paths) {
      Folders.discard(path);
      if (!Reads.isMissing(path, LinkOption.NOFOLLOW_LINKS)) {
        throw RunnerException.of(Code.UNWRITABLE, "`{}` cannot be deleted", path)
            .help("check its permissions, and clean again");
      }
    }
  }
}
