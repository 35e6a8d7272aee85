package dev.plumbline.runner.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
  @TempDir Path folder;

  @Test
  void exactlyOneOfManyWritersCreatesARecord() throws IOException {
    Path record = folder.resolve("winner.json");
    List<Integer> winners =
        IntStream.range(0, 32).parallel().filter(writer -> create(record, writer)).boxed().toList();

    assertThat(winners).hasSize(1);
    assertThat(record).hasBinaryContent(new byte[] {winners.getFirst().byteValue()});
    assertThat(create(record, winners.getFirst())).as("the same bytes again").isTrue();
    assertThat(Files.getPosixFilePermissions(record))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(folder.toFile().list()).containsExactly("winner.json");
  }

  @Test
  void repeatedWriteRemovesOnlyTheLinkThatAKilledWriterLeft() throws IOException {
    Path record = folder.resolve("shard.json");
    create(record, 1);
    Files.createLink(folder.resolve(".state.killed.tmp"), record);
    Files.createLink(folder.resolve("backup.json"), record);
    Files.writeString(folder.resolve(".state.alive.tmp"), "another record");

    assertThat(create(record, 1)).isTrue();
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("shard.json", "backup.json", ".state.alive.tmp");
  }

  @Test
  void failedWriteLeavesTheOldFileWhole() throws IOException {
    Path file = Files.writeString(folder.resolve("plan.json"), "old");

    assertThatThrownBy(() ->
            AtomicFile.replace(
                file,
                sink -> {
                  sink.accept(new byte[9], 0, 9);
                  throw new UncheckedIOException(new IOException("full"));
                }))
        .hasMessage("full");
    assertThat(file).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("plan.json");
  }

  private static boolean create(Path record, int content) {
    try {
      return AtomicFile.createRecord(record, new byte[] {(byte) content});
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
