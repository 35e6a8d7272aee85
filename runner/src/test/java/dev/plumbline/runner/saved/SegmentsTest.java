package dev.plumbline.runner.saved;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.Host;
import dev.plumbline.saved.Segment;
import dev.plumbline.saved.WorkFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentsTest {
  private static final List<RecordRange> SOME =
      List.of(new RecordRange(2, 4), new RecordRange(7, 10));

  @TempDir Path folder;

  @Test
  void halfALineIsNoSegmentAndADamagedOrLostFileIsLeftOut() throws Exception {
    WorkFolder work = new WorkFolder(new AbsolutePath(folder.toString()));
    Path list = Path.of(work.segmentList(1).text());
    Files.createDirectories(list.getParent());
    List<Segment> listed = new ArrayList<>();
    for (String name : List.of("whole", "damaged", "lost")) {
      Path file = Files.writeString(list.resolveSibling(name + ".parquet"), name);
      listed.add(
          new Segment(
              List.of(
                  new ArtifactReference(
                      new AbsolutePath(file.toString()), Sha256.of(name.getBytes(UTF_8)))),
              SOME,
              null,
              null,
              null,
              null));
    }
    String lines =
        listed.stream()
            .map(each -> Canonical.COMPACT.text(Segment.SHAPE.write(each)).strip() + "\n")
            .collect(Collectors.joining());
    Files.writeString(list, lines + lines.substring(0, 40));
    Files.writeString(list.resolveSibling("damaged.parquet"), "dAmaged");
    Files.delete(list.resolveSibling("lost.parquet"));
    PythonWorker unused = new PythonWorker(new Host(folder, Map.of()), folder.resolve("no-python"));

    assertThat(new WorkFiles(work).segments(unused)).isEqualTo(listed);
    List<String> log = Collections.synchronizedList(new ArrayList<>());
    assertThat(new WorkFiles(work).intactSegments(unused, log::add))
        .containsExactly(listed.getFirst());
    assertThat(log.stream().sorted())
        .satisfiesExactly(
            line -> assertThat(line).contains("damaged.parquet` has changed"),
            line -> assertThat(line).contains("lost.parquet` cannot be read"));
  }

  @Test
  void onlyWholeRowsCountAsFinished() {
    List<ArtifactReference> file = List.of(ArtifactReference.SHAPE.example());
    assertThat(
            Segment.finished(
                List.of(
                    new Segment(
                        file,
                        List.of(new RecordRange(3, 7), new RecordRange(20, 21)),
                        null,
                        null,
                        null,
                        null),
                    new Segment(
                        file, List.of(new RecordRange(0, 30)), List.of("answer"), null, null, null),
                    new Segment(file, SOME, null, null, null, null))))
        .containsExactly(new RecordRange(2, 10), new RecordRange(20, 21));
  }

  @Test
  void choiceGivesOnlyRecordsThatExist() {
    assertThat(new RowChoice.First(3).among(SOME)).containsExactly(2L, 3L, 7L);
    assertThat(new RowChoice.Listed(List.of(9L, 4L, 2L, 9L, Long.MAX_VALUE)).among(SOME))
        .containsExactly(2L, 9L);
    assertThat(new RowChoice.Sample(99).among(SOME)).containsExactly(2L, 3L, 7L, 8L, 9L);
    assertThat(new RowChoice.Sample(2).among(SOME))
        .hasSize(2)
        .isSorted()
        .isSubsetOf(2L, 3L, 7L, 8L, 9L);
    assertThat(new RowChoice.Sample(2).among(List.of())).isEmpty();
  }
}
