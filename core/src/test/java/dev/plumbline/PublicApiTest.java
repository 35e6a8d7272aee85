package dev.plumbline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PublicApiTest {
  private static final Path LIST = Path.of("src/test/api/types.txt");

  @Test
  void everyPublicTypeIsListed() throws IOException {
    Set<String> types = PublicApi.types(Path.of("target/classes")).keySet();
    if (System.getProperty("golden.update") != null) {
      Files.write(LIST, types);
    }

    assertThat(types)
        .as("a public type is kept for good; -Dgolden.update adds it to %s", LIST)
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(LIST));
  }
}
