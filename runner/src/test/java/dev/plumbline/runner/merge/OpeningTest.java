package dev.plumbline.runner.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Output.FileFormat;
import dev.plumbline.config.Output.Layout;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedOutput;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpeningTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "HUB | PARQUET | 2 | read_parquet(\"/out/data\")",
        "FLAT | PARQUET | 1 | read_parquet(\"/out/part-00000.parquet\")",
        "FLAT | PARQUET | 2 | read_parquet(part) for part in sorted(pathlib.Path(\"/out\").glob(\"part-*\"))",
        "HUB | JSONL | 1 | map(json.loads, open(\"/out/data/part-00000.jsonl\""
      })
  void lineReadsOnlyTheParts(Layout layout, FileFormat format, int parts, String call) {
    assertThat(
            Opening.of(
                new ResolvedOutput(new AbsolutePath("/out"), format, parts, layout, Shaping.NONE)))
        .contains(call);
  }
}
