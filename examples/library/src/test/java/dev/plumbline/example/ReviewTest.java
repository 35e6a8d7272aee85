package dev.plumbline.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ReviewTest {
  private static final Path PROFILE = Path.of("../profile.yaml");
  private static final Path LOCK = Path.of("../questions/run.lock.json");

  @Test
  void givesTheDigestThatTheCommandGives() throws IOException {
    byte[] plan =
        Files.readAllBytes(Path.of("../../cli/src/test/resources/plans/example-questions.json"));
    assertThat(Review.of(Path.of("../questions/run.yaml"), PROFILE, LOCK))
        .containsExactly(Sha256.of(plan) + ": 8 shards");
  }

  @Test
  void givesEveryMistake() throws IOException {
    assertThat(Review.of(Path.of("../mistakes/run.yaml"), PROFILE, LOCK))
        .hasSizeGreaterThan(1)
        .contains("line 20: `tensor_parallel` 3 does not divide the node's 8 GPUs");
  }
}
