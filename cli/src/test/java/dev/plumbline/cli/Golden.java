package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Expected output that is kept in files. {@code mvn verify -Dgolden.update} rewrites them. */
final class Golden {
  static final Path RESOURCES = Path.of("src/test/resources").toAbsolutePath();
  static final Path REPOSITORY = Path.of("..").toAbsolutePath().normalize();

  private Golden() {}

  static void assertMatches(Path file, String actual) throws IOException {
    if (System.getProperty("golden.update") != null) {
      Files.writeString(file, actual);
    }
    assertThat(actual).as(file.toString()).isEqualTo(Files.readString(file));
  }

  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  static Path copyBase(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (Path file : list(RESOURCES.resolve("base"))) {
      Files.copy(file, folder.resolve(file.getFileName()));
    }
    return folder.toRealPath();
  }
}
