package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Shapes;
import dev.plumbline.wire.SeedFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PinsTest {
  @TempDir Path folder;

  private ResultCache cache() {
    return new ResultCache(new Host(folder, Map.of("XDG_CACHE_HOME", "cache")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '~',
      value = {
        "a.csv @ a,b/1,2/3,4 @ 2",
        "a.CSV @ \uFEFF\"a\",b/\"two/lines\",2/ @ 1",
        "a.csv @ a;b/1;\"x/y, z\"/2;3// @ 2",
        "a.jsonl @ {\"a\": [1, 2]}//{\"a\": []} @ 2",
        "a.json @ \uFEFF[{\"a\": 1},/{\"a\": {\"b\": 2}}, {}] @ 3",
        "a.json @ {\"a\": 1}/{\"a\": 2} @ 2"
      })
  void countsRowsAndNotLines(String name, String text, long rows) throws Exception {
    Path file = Files.writeString(folder.resolve(name), text.replace("/", "\r\n"));

    Seed seed = Seed.ofTable(file, cache());
    assertThat(seed.pin()).isEqualTo(Sha256.of(Files.readAllBytes(file)));
    assertThat(seed.rows()).contains(rows);
  }

  @Test
  void wildcardPinsEveryFileThatItMatches() throws Exception {
    Files.writeString(folder.resolve("a.csv"), "x\n1\n");
    Seed one = Seed.ofTable(folder.resolve("*.csv"), cache());
    Files.writeString(folder.resolve("notes.txt"), "");
    assertThat(Seed.ofTable(folder.resolve("*.csv"), cache())).isEqualTo(one);

    Files.writeString(folder.resolve("b.csv"), "x\n2\n3\n");
    Seed two = Seed.ofTable(folder.resolve("*.csv"), cache());
    assertThat(two.rows()).contains(3L);
    assertThat(two.pin()).isNotEqualTo(one.pin());
  }

  @Test
  void modelsPinTellsFineTunesOfOneShapeApart() throws Exception {
    assertThat(pinOfWeights("base", 1))
        .isEqualTo(pinOfWeights("copy", 1))
        .isNotEqualTo(pinOfWeights("tuned", 2));
  }

  @Test
  void answerIsRememberedUntilTheFileChangesEvenWithItsTimeSetBack() throws Exception {
    Path file = Files.writeString(folder.resolve("image"), "one");
    FileTime written = Files.getLastModifiedTime(file);
    AtomicLong times = new AtomicLong();
    RunnerException.Work<Long> ask =
        () ->
            cache()
                .getOrCompute("question", List.of(file), Shapes.LONG_COUNT, times::incrementAndGet);
    Thread.sleep(1100); // What has only just changed is not remembered.

    assertThat(List.of(ask.run(), ask.run())).containsExactly(1L, 1L);
    Files.setLastModifiedTime(Files.writeString(file, "two"), written);
    assertThat(ask.run()).isEqualTo(2);
  }

  @Test
  void modelsPinCoversSubfoldersAndAnEarlierPinStillMatches() throws Exception {
    Sha256 sampled = pinOfWeights("model", 1);
    Sha256 flat = LocalModel.at(folder.resolve("model")).contents(cache()).topLevelPin();
    Path settings =
        Files.writeString(
            Files.createDirectory(folder.resolve("model/1_Pooling")).resolve("config.json"),
            "mean");
    LocalModel model = LocalModel.at(folder.resolve("model"));
    Sha256 before = model.pin(null, cache());
    Files.writeString(settings, "last");
    Files.createSymbolicLink(settings.resolveSibling("loop"), folder.resolve("model"));
    assertThat(List.of(flat, sampled, before, model.pin(before, cache()))).doesNotHaveDuplicates();
    assertThat(model.pin(flat, cache())).isEqualTo(flat);
  }

  @ParameterizedTest
  @CsvSource({"w.safetensors", "w.gguf"})
  void pinSeesAChangeToAnyOneTensorAndAnEarlierPinStillMatches(String name) throws Exception {
    int tensors = 300;
    int large = 100_000;
    ByteBuffer header = ByteBuffer.allocate(32_000).order(ByteOrder.LITTLE_ENDIAN);
    // Each large tensor is followed by one of 32 bytes.
    long[] starts =
        LongStream.rangeClosed(0, tensors).map(i -> i / 2 * (large + 32) + i % 2 * large).toArray();
    if (name.endsWith(".gguf")) {
      header.put("GGUF".getBytes(UTF_8)).putInt(3).putLong(tensors).putLong(2);
      header.putLong(1).put((byte) 'k').putInt(9).putInt(8).putLong(1).putLong(1).put((byte) 'v');
      header
          .putLong(17)
          .put("general.alignment".getBytes(UTF_8))
          .putInt(4)
          .putInt(header.capacity());
      IntStream.range(0, tensors)
          .forEach(i ->
              header.putLong(1).put((byte) 't').putInt(1).putLong(8).putInt(0).putLong(starts[i]));
    } else {
      String json =
          IntStream.range(0, tensors)
              .mapToObj(i ->
                  "\"t" + i + "\": {\"data_offsets\": [" + starts[i] + ", " + starts[i + 1] + "]}")
              .collect(Collectors.joining(",", "{", "}"));
      header
          .putLong(header.capacity() - 8)
          .put((json + " ".repeat(header.remaining() - json.length())).getBytes(UTF_8));
    }
    byte[] bytes = Arrays.copyOf(header.array(), header.capacity() + (int) starts[tensors]);
    Path file = Files.write(folder.resolve(name), bytes);
    Sha256 earlier = LocalModel.at(file).contents(cache()).topLevelPin();
    List<Sha256> pins = new ArrayList<>(List.of(LocalModel.at(file).pin(null, cache())));

    for (int tensor : List.of(51, 100, 201)) {
      bytes[header.capacity() + (int) starts[tensor] + 9] = 1;
      pins.add(LocalModel.at(Files.write(file, bytes)).pin(pins.getLast(), cache()));
    }

    assertThat(pins).doesNotHaveDuplicates();
    assertThat(LocalModel.at(file).pin(earlier, cache())).isEqualTo(earlier);
  }

  @Test
  void scriptsImportsAreFollowed() throws Exception {
    Files.createDirectory(folder.resolve("parts"));
    Map<String, String> files =
        Map.of(
            "tool.py",
            "import os, words\nopen('calls.log')  # not the recipe",
            "words.py",
            "from parts import first",
            "parts/first.py",
            "",
            "recipe.py",
            "",
            "calls.log",
            "");
    for (Map.Entry<String, String> file : files.entrySet()) {
      Files.writeString(folder.resolve(file.getKey()), file.getValue());
    }

    assertThat(ScriptImports.of(folder.resolve("tool.py")))
        .containsExactlyInAnyOrder(folder.resolve("words.py"), folder.resolve("parts/first.py"));
  }

  @Test
  void weightsInMistralsLayoutAndTheUsualOneCountOnce() throws Exception {
    Path model = Files.createDirectory(folder.resolve("model"));
    for (String name : List.of("consolidated", "model-00001-of-00002", "model-00002-of-00002")) {
      Files.write(
          model.resolve(name + ".safetensors"), new byte[name.startsWith("model") ? 50 : 100]);
    }
    assertThat(LocalModel.at(model).describe().checkpointBytes()).isEqualTo(100);
  }

  private Sha256 pinOfWeights(String name, int value) throws Exception {
    byte[] header = "{\"w\": {\"data_offsets\": [0, 4000000]}}".getBytes(UTF_8);
    byte[] weights = new byte[4_000_000];
    Arrays.fill(weights, (byte) value);
    Path model = Files.createDirectory(folder.resolve(name));
    Files.write(
        model.resolve("model.safetensors"),
        ByteBuffer.allocate(8 + header.length + weights.length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(header.length)
            .put(header)
            .put(weights)
            .array());
    return LocalModel.at(model).pin(null, cache());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '~',
      value = {
        "a.csv @ My seeds/a,b/1,2/3,4       @ 2 @ a b",
        "a.csv @ My seeds,,//a,b,c/1,2,3/,, @ 1 @ a b c",
        "a.csv @ Seeds, final/a;b/1;2       @ 1 @ a b",
        "a.csv @ text/one// /two            @ 2 @ text",
        "a.csv @ text/Hi, you/Well, no      @ 2 @ text",
        "a.csv @ , a ,a/0,x,y               @ 1 @ column0 a a_1",
        "a.tsv @ a,b\tc/1,2\t3              @ 1 @ a,b c"
      })
  void findsTheHeaderAndSkipsWhatIsNoRow(String name, String text, long rows, String columns)
      throws Exception {
    SeedFile table =
        Seed.ofTable(Files.writeString(folder.resolve(name), text.replace("/", "\n")), cache())
            .tables()
            .getFirst();
    assertThat(table.rows()).isEqualTo(rows);
    assertThat(String.join(" ", table.csv().columns())).isEqualTo(columns);
  }
}
