package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrainingTest {
  @TempDir Path folder;

  @Test
  void everyCommandOnTheToySiteRunsToItsEnd() throws Exception {
    String script =
        "cd \"$0\"/examples && cp -R questions mistakes finished-run profile.yaml \"$1\" && cd \"$1\" && \"$0\"/launcher/training-site";
    Process site =
        new ProcessBuilder(
                "sh",
                "-c",
                script,
                Golden.REPOSITORY.toAbsolutePath().toString(),
                folder.toString())
            .start();
    assertThat(site.waitFor()).isZero();

    Map<String, Exit> exits = Training.run(folder);

    assertThat(exits).doesNotContainValue(Exit.BUG);
    exits.keySet().removeIf(line -> !line.contains("site/"));
    assertThat(exits)
        .hasSize(5)
        .allSatisfy((line, exit) -> assertThat(exit).as(line).isEqualTo(Exit.HOLDS));
  }
}
