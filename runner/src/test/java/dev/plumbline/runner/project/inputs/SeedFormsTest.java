package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compressed files, Arrow files and folders. pyarrow wrote the Arrow files, with five rows each.
 */
class SeedFormsTest {
  private static final Path ARROW = Path.of("src/test/resources/seeds");

  @TempDir Path folder;

  private Seed seed(String name) throws RunnerException {
    return Seed.ofTable(folder.resolve(name), new ResultCache(new Host(folder, Map.of())));
  }

  /** Each piece is compressed separately, as when archives are joined with {@code cat}. */
  private Path write(String name, String... pieces) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String piece : pieces) {
      try (OutputStream output =
          name.endsWith(".gz")
              ? new GZIPOutputStream(bytes)
              : name.contains(".zst") ? new ZstdOutputStream(bytes).setChecksum(true) : bytes) {
        output.write(piece.getBytes(UTF_8));
      }
    }
    Files.createDirectories(requireNonNull(folder.resolve(name).getParent()));
    return Files.write(folder.resolve(name), bytes.toByteArray());
  }

  private String filesOf(String name) throws RunnerException {
    return seed(name).tables().stream()
        .map(table -> folder.relativize(Path.of(table.path())).toString())
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @CsvSource({
    "a.jsonl.gz, {}, {}",
    "a.json.zst, '[{},', {}]",
    "a.csv.gz, 'a;b\n1;2\n', 3;4",
    "a.tsv.zstd, 'a\tb\n1\t2\n', 3\t4"
  })
  void archiveIsCountedWholeAndRefusedIfItIsCutOrDamaged(String name, String first, String second)
      throws Exception {
    int boundary = Files.readAllBytes(write(name, first)).length;
    Path file = write(name, first, second);
    byte[] whole = Files.readAllBytes(file);
    assertThat(seed(name).rows()).contains(2L);

    for (int length = 1; length < whole.length; length++) {
      if (length != boundary) {
        Files.write(file, Arrays.copyOf(whole, length));
        assertThatThrownBy(() -> seed(name), "cut at %d", length)
            .hasMessageContaining("cannot be unpacked");
      }
    }
    whole[12] ^= 1;
    Files.write(file, whole);
    assertThatThrownBy(() -> seed(name)).hasMessageContaining("cannot be unpacked");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream.arrow", "file.arrow"})
  void arrowIsCountedAndRefusedIfItIsCut(String name) throws Exception {
    byte[] whole = Files.readAllBytes(Files.copy(ARROW.resolve(name), folder.resolve(name)));
    assertThat(seed(name).rows()).contains(5L);

    for (int length = 0; length < whole.length; length += 4) {
      Files.write(folder.resolve(name), Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> seed(name)).hasMessageContaining("is not valid Arrow");
    }
  }

  @Test
  void folderGivesItsTablesAndPinsOnlyThose() throws Exception {
    write("s/2024/b.jsonl.zst", "{}");
    write("s/a.jsonl.gz", "{}");
    Seed before = seed("s");
    for (String other : new String[] {"README.md", "dataset_infos.json", ".cache/c.jsonl"}) {
      write("s/" + other, "{}");
    }

    assertThat(filesOf("s")).isEqualTo("s/2024/b.jsonl.zst s/a.jsonl.gz");
    assertThat(seed("s")).isEqualTo(before);
    assertThat(filesOf("s/*.jsonl.gz")).isEqualTo("s/a.jsonl.gz");
  }

  @ParameterizedTest
  @CsvSource({
    "a.jsonl manifest.json, more than one format",
    "data/train-0.jsonl data/test-0.jsonl, more than one split",
    "a.jsonl a.jsonl.gz, is there twice",
    "config.json model.safetensors, may only describe",
    "notes.txt, has no file of rows",
    "run.json resolved-plan.json, is a run's folder"
  })
  void folderThatLeavesADoubtIsRefused(String files, String cause) throws Exception {
    for (String file : files.split(" ", -1)) {
      write("s/" + file, "{}");
    }
    assertThatThrownBy(() -> seed("s")).hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"part-00000.jsonl", "data/part-00000.jsonl"})
  void datasetGivesOnlyItsParts(String part) throws Exception {
    write("s/collection-result.json", "{\"files\": [{\"relative_path\": \"" + part + "\"}]}");
    write("s/rejected.jsonl", "{}");
    write("s/processors-files/chat.jsonl", "{}");
    assertThatThrownBy(() -> seed("s")).hasMessageContaining(part + "` cannot be read");
    assertThatThrownBy(() -> seed("s/*.jsonl"))
        .hasMessageContaining(part.startsWith("data/") ? "no file in" : part + "` cannot be read");

    write("s/" + part, "{}");
    assertThat(filesOf("s")).isEqualTo("s/" + part);
  }

  @Test
  void savedDatasetGivesItsListedFilesAndNeverMixesSplits() throws Exception {
    write("s/dataset_dict.json", "{\"splits\": [\"train\", \"test\"]}");
    write("s/train/dataset_info.json", "{}");
    write("s/train/state.json", "{\"_data_files\": [{\"filename\": \"data-0.arrow\"}]}");
    write("s/train/cache-1.arrow", "");
    Files.copy(ARROW.resolve("stream.arrow"), folder.resolve("s/train/data-0.arrow"));

    assertThat(filesOf("s/train")).isEqualTo("s/train/data-0.arrow");
    assertThatThrownBy(() -> seed("s")).hasMessageContaining("`train` and `test`");
  }
}
