package dev.plumbline.runner.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class TracesTest {
  @Test
  void traceHasItsCauseAndNoMessage() {
    assertThat(
            String.join(
                "\n", Traces.of(new IllegalStateException("hunter2", new IOException("hunter2")))))
        .startsWith("java.lang.IllegalStateException\n  at ")
        .contains("\ncaused by java.io.IOException\n  at ")
        .doesNotContain("hunter2");
  }
}
