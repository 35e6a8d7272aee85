package dev.plumbline.runner.project.inputs;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.ParquetFooter;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.FileFacts;
import dev.plumbline.wire.SeedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Counts the rows of a table, which also detects a table that cannot be read to its end. */
final class SeedRows {
  private SeedRows() {}

  static SeedFile count(SeedFile table) throws RunnerException {
    Path file = Path.of(table.path());
    try {
      return switch (table.format()) {
        case "parquet" -> table.counted(parquet(file), null);
        case "arrow" -> table.counted(ArrowRows.count(file), null);
        default -> {
          try (InputStream stored = Reads.patiently(() -> Sources.openRegular(file))) {
            SeedText.Contents found = SeedText.read(file, stored, SeedText.Listener.NONE);
            yield table.counted(found.rows(), found.csv());
          }
        }
      };
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.SEED_FILE, file, failure);
    }
  }

  private static long parquet(Path path) throws IOException, RunnerException {
    try (FileChannel file = Reads.open(path)) {
      return switch (ParquetFooter.read(file, file.size())) {
        case FileFacts.Parquet parquet -> parquet.rows();
        case FileFacts.NoFooter(String reason) -> throw malformed(path, "Parquet", reason);
      };
    }
  }

  static RunnerException malformed(Path file, String format, String reason) {
    return RunnerException.of(
            Code.SEED_FILE, "the seed `{}` is not valid {}: {}", file, format, reason)
        .help("write it again, or fix it");
  }
}
