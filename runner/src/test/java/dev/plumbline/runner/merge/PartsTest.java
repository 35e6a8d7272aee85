package dev.plumbline.runner.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Output;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.DataFile;
import dev.plumbline.wire.Fault;
import dev.plumbline.wire.Merge;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that pyarrow wrote, merged and read back by pyarrow. */
@Tag("real")
class PartsTest {
  @TempDir Path folder;

  @Test
  void equalSchemasAreCopiedAndBreakBetweenRowGroups() throws Exception {
    python(
        "for i in range(3): pq.write_table(pa.table({'n': range(i * 10, i * 10 + 10), 's': [{'x': ['a'] * j} for j in range(10)]}), f'{i}.parquet', row_group_size=4, compression=['zstd', 'snappy', 'none'][i], write_page_index=True)");
    List<Path> inputs =
        IntStream.range(0, 3).mapToObj(i -> folder.resolve(i + ".parquet")).toList();

    assertThat(RowGroups.of(inputs, 4).orElseThrow().write(folder, "part", 4))
        .extracting(DataFile::recordCount)
        .containsExactly(8L, 6L, 10L, 6L);
    assertThat(
            python(
                "print(pq.read_table(sorted(glob('part-*'))).equals(pq.read_table(sorted(glob('?.parquet')))))"))
        .isEqualTo("True");
    assertThat(RowGroups.of(inputs, 10)).isEmpty();
  }

  @Test
  void partOfManyBuffersIsListedWithTheDigestOfItsBytes() throws Exception {
    python(
        "import os; pq.write_table(pa.table({'b': [os.urandom(100_000) for _ in range(200)]}), 'large.parquet')");
    Path large = folder.resolve("large.parquet");

    DataFile part =
        RowGroups.of(List.of(large, large), 1).orElseThrow().write(folder, "part", 1).getFirst();

    assertThat(part.sha256().hex())
        .isEqualTo(
            python(
                "import hashlib; print(hashlib.sha256(open('part-00000.parquet', 'rb').read()).hexdigest())"));
    assertThat(
            python(
                "print(pq.read_table('part-00000.parquet')[200:].equals(pq.read_table('large.parquet')))"))
        .isEqualTo("True");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "{'a': 1, 'b': 2}      | {'b': 4, 'a': 3}          | [{'a': 1, 'b': 2}, {'a': 3, 'b': 4}]",
        "{'a': None}           | {'a': 'x'}                | [{'a': None}, {'a': 'x'}]",
        "{'a': []}             | {'a': ['x']}              | [{'a': []}, {'a': ['x']}]",
        "{'a': {'n': 1}}       | {'a': {'n': 1.5}}         | [{'a': {'n': 1.0}}, {'a': {'n': 1.5}}]",
        "{'a': [{'n': 1}]}     | {'a': [{'m': 2, 'n': 3}]} | [{'a': [{'n': 1, 'm': None}]}, {'a': [{'n': 3, 'm': 2}]}]",
        "{'a': {'n': 1, 'm': 2}} | {'a': {'m': 3, 'n': 4}} | [{'a': {'n': 1, 'm': 2}}, {'a': {'n': 4, 'm': 3}}]",
        "{'a': 1}              | {'a': 'x'}                | the column `a` is int64 in shard-0 and string in shard-1",
        "{'a': 2**53 + 1}      | {'a': 0.5}                | the column `a` of shard-0 cannot become double"
      })
  void driftIsMendedWithNoValueLostOrElseNamed(String one, String other, String expected)
      throws Exception {
    python(
        "for i, row in enumerate(["
            + one
            + ", "
            + other
            + "]): pq.write_table(pa.Table.from_pylist([row]), f'{i}.parquet')");
    assertThat(RowGroups.of(List.of(folder.resolve("0.parquet"), folder.resolve("1.parquet")), 1))
        .isEmpty();

    List<Merge.Input> inputs =
        Stream.of(0, 1).map(i -> new Merge.Input(i + ".parquet", "shard-" + i)).toList();
    Fault fault =
        new PythonWorker(host(), python())
            .call(Merge.COMMAND, new Merge(inputs, Output.FileFormat.PARQUET, null, 1, ".", "part"))
            .fault();
    assertThat(
            fault != null
                ? fault.message()
                : python("print(pq.read_table('part-00000.parquet').to_pylist())"))
        .startsWith(expected);
  }

  private String python(String code) throws RunnerException {
    return Program.of(
            host(),
            Duration.ofMinutes(2),
            python(),
            "-c",
            "import pyarrow as pa, pyarrow.parquet as pq; from glob import glob\n" + code)
        .output(Code.CLIENT_PYTHON, "")
        .strip();
  }

  private static Path python() {
    return Path.of(System.getenv("SERVICES"), "python/bin/python");
  }

  private Host host() {
    return new Host(folder, Map.of("PLUMB_HOME", Path.of("..").toAbsolutePath().toString()));
  }
}
