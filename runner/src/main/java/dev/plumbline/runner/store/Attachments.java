package dev.plumbline.runner.store;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.FileFacts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/** Lists the files that a builder has written beside its rows. */
public final class Attachments {
  private Attachments() {}

  /** Every file below the folder, in the order of their names. The folder need not exist. */
  public static List<DataFile> in(Path folder) throws RunnerException {
    return in(folder, _ -> true);
  }

  /** Only the wanted files are read. */
  public static List<DataFile> in(Path folder, Predicate<Path> isWanted) throws RunnerException {
    try {
      List<Path> files =
          Reads.isDirectory(folder)
              ? Folders.walk(folder).stream()
                  .filter(isWanted.and(Reads::isRegularFile))
                  .sorted()
                  .toList()
              : List.of();
      return Parallel.map(files, file -> describe(folder, file));
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.FILE_DIGEST, folder, failure);
    }
  }

  private static DataFile describe(Path folder, Path file) throws RunnerException {
    if (!AbsolutePath.FORMAT.accepts(file.toString())) {
      throw RunnerException.of(
              Code.FILE_DIGEST, "the name of `{}` cannot be listed in a record", file)
          .help("give the builder's columns and files plain names");
    }
    try {
      FileFacts.Regular facts =
          (FileFacts.Regular)
              Reads.patiently(() -> DataFiles.inspect(file, file.toString(), _ -> {}));
      return new DataFile(
          new RelativePath(folder.relativize(file).toString()),
          facts.sha256(),
          facts.size(),
          facts.footer() instanceof FileFacts.Parquet parquet ? parquet.rows() : 0);
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.FILE_DIGEST, file, failure);
    }
  }
}
