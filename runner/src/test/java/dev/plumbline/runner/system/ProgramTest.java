package dev.plumbline.runner.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramTest {
  @TempDir Path folder;

  @Test
  void programThatOutlastsItsDeadlineIsEnded() {
    Program sleeper =
        Program.of(
            new Host(folder, Map.of()),
            Duration.ofSeconds(1),
            Path.of("/bin/sh"),
            "-c",
            "/bin/sleep 600; :");

    assertThatThrownBy(sleeper::run).hasMessage("`sh` gave no answer within 1s");
  }

  @Test
  void argumentsStayTextAndOnlyTheHostsVariablesPass() throws RunnerException {
    Program echo =
        Program.of(
            new Host(folder, Map.of("A", "1")),
            Duration.ofMinutes(1),
            Path.of("/bin/sh"),
            "-c",
            "echo \"$A$HOME $0\"",
            "$(false) 'x'");

    assertThat(echo.run().out()).isEqualTo("1 $(false) 'x'\n");
  }
}
