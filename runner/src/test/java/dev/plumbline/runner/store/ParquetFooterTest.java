package dev.plumbline.runner.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.state.FileFacts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The file was written by pyarrow. */
class ParquetFooterTest {
  private static final Path PARQUET =
      Path.of("../examples/finished-run/merge-output/part-00000.parquet");

  @TempDir Path folder;

  private FileFacts.Footer footer(byte[] bytes) throws IOException {
    return ((FileFacts.Regular)
            DataFiles.inspect(Files.write(folder.resolve("file"), bytes), "file", _ -> {}))
        .footer();
  }

  @Test
  void readsRowsAndSchema() throws IOException {
    assertThat(footer(Files.readAllBytes(PARQUET)))
        .isEqualTo(
            new FileFacts.Parquet(
                50,
                List.of(
                    "`id` (OPTIONAL INT64)",
                    "`text_0` (OPTIONAL BYTE_ARRAY StringType)",
                    "`tags` (OPTIONAL group of 1 ListType)",
                    "`list` (REPEATED group of 1)",
                    "`element` (OPTIONAL BYTE_ARRAY StringType)",
                    "`judgement` (OPTIONAL group of 2)",
                    "`score` (OPTIONAL INT64)",
                    "`reason` (OPTIONAL BYTE_ARRAY StringType)")));
  }

  @Test
  void footerOfOverAHundredMegabytesIsRead() throws IOException {
    byte[] whole = Files.readAllBytes(PARQUET);
    int start =
        whole.length
            - 8
            - ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN).getInt(whole.length - 8);
    FileMetaData metadata =
        Util.readFileMetaData(new ByteArrayInputStream(whole, start, whole.length - start));
    RowGroup group = metadata.getRow_groups().getFirst();
    group
        .getColumns()
        .getFirst()
        .getMeta_data()
        .setStatistics(new Statistics().setMax(new byte[1 << 20]));
    ByteArrayOutputStream large = new ByteArrayOutputStream();
    large.write(whole, 0, start);
    Util.writeFileMetaData(metadata.setRow_groups(Collections.nCopies(101, group)), large);
    large.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(large.size() - start).array());
    large.write("PAR1".getBytes(UTF_8));

    assertThat(footer(large.toByteArray())).isEqualTo(footer(whole));
  }

  @Test
  void fileThatIsCutAnywhereHasNoFooter() throws IOException {
    byte[] whole = Files.readAllBytes(PARQUET);
    for (int length = 0; length < whole.length; length += length < 20 ? 1 : 97) {
      assertThat(footer(Arrays.copyOf(whole, length))).isInstanceOf(FileFacts.NoFooter.class);
    }
  }

  @Test
  void garbledFooterNeverThrows() throws IOException {
    var random = new SplittableRandom(1);
    int unreadable = 0;
    for (int round = 0; round < 3000; round++) {
      byte[] bytes = Files.readAllBytes(PARQUET);
      int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
      int at = bytes.length - 8 - length + random.nextInt(length);
      // Runs of one byte make huge lengths and deep nesting.
      Arrays.fill(
          bytes,
          at,
          Math.min(bytes.length - 4, at + random.nextInt(1, 6)),
          (byte) (random.nextBoolean() ? 0xFF : random.nextInt()));
      unreadable += footer(bytes) instanceof FileFacts.NoFooter ? 1 : 0;
    }
    assertThat(unreadable).isGreaterThan(300);
  }

  @ParameterizedTest
  @CsvSource({"1c,200000", "19,200000", "29fcffffffff07,1", "49fcffffffff07,1", "68ffffffff07,1"})
  void footerThatClaimsTheImpossibleIsRefused(String hex, int times) throws IOException {
    byte[] body = HexFormat.of().parseHex(hex.repeat(times));
    byte[] magic = "PAR1".getBytes(UTF_8);

    assertThat(
            footer(
                ByteBuffer.allocate(body.length + 12)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(magic)
                    .put(body)
                    .putInt(body.length)
                    .put(magic)
                    .array()))
        .isInstanceOf(FileFacts.NoFooter.class);
  }
}
