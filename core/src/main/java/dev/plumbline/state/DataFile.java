package dev.plumbline.state;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** One file of a dataset, as a record lists it. */
public record DataFile(RelativePath relativePath, Sha256 sha256, long byteSize, long recordCount) {
  static final Shape<DataFile> SHAPE = Shapes.object(f -> declare(f, file -> file));

  public boolean isParquet() {
    return relativePath.text().endsWith(".parquet");
  }

  static <R> DataFile declare(Fields<R> f, Function<R, DataFile> in) {
    return new DataFile(
        f.key("relative_path", RelativePath.SHAPE, in.andThen(DataFile::relativePath)).required(),
        f.key("sha256", Sha256.SHAPE, in.andThen(DataFile::sha256)).required(),
        f.key("byte_size", Shapes.LONG_INDEX, in.andThen(DataFile::byteSize)).required(),
        f.key("record_count", Shapes.LONG_INDEX, in.andThen(DataFile::recordCount)).required());
  }

  /**
   * Checks that a record's {@code files} are distinct, and that their record counts add up to its
   * {@code actual_records}.
   */
  static void check(
      List<DataFile> files, long actualRecords, Code code, Disagreements.About record) {
    Set<String> paths = new HashSet<>();
    BigInteger total = BigInteger.ZERO; // A sum that overflowed could hide a wrong count.
    for (int i = 0; i < files.size(); i++) {
      DataFile file = files.get(i);
      record.require(
          paths.add(file.relativePath.text()),
          code,
          "files/" + i + "/relative_path",
          file.relativePath,
          "unlike the others");
      total = total.add(BigInteger.valueOf(file.recordCount));
    }
    record.equal(
        code, "actual_records", BigInteger.valueOf(actualRecords), "its list of files", total);
  }
}
