package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.runner.system.Host;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class VerifyTest {
  @TempDir Path folder;

  @Test
  void auditChangesNothing() throws Exception {
    TranscriptTest.shell(folder, "cp -r \"$EXAMPLES/finished-run\" run && chmod -R a-w run");
    Map<Path, String> before = new Resealer(folder).digests();

    assertThat(Invocation.of(folder, "verify run").exit()).isEqualTo(Exit.HOLDS);
    assertThat(new Resealer(folder).digests()).isEqualTo(before);
    TranscriptTest.shell(folder, "chmod -R u+w run");
  }

  @Test
  @Timeout(120)
  void anyFileCanBeAnythingAndIsNamed() throws Exception {
    TranscriptTest.shell(
        folder,
        "cp -r \"$EXAMPLES/finished-run\" run && rm -r run/shards/shard-00001/attempts/attempt-0001/dataset");
    for (Path file : new Resealer(folder).digests().keySet()) {
      String name = folder.relativize(file).toString();
      for (String damage :
          List.of(
              "touch",
              "mkfifo",
              "mkdir",
              "ln -s \"$PWD/kept\"",
              "head -c 300 /bin/sh >",
              "truncate -s 17M")) {
        TranscriptTest.shell(folder, "mv " + name + " kept && " + damage + " " + name);
        Invocation audit = Invocation.of(folder, "verify run");
        TranscriptTest.shell(folder, "rm -r " + name + " && mv kept " + name);

        assertThat(audit.exit()).as("%s %s", damage, name).isEqualTo(Exit.REFUSED);
        assertThat(audit.err()).contains("--> " + name);
      }
    }
  }

  @Test
  void longWorkShowsProgressAndThenClearsIt() {
    var err = new ByteArrayOutputStream();
    var console =
        new Console(
            new Host(folder, Map.of()),
            new Terminal(OutputStream.nullOutputStream(), err, true),
            false);
    CompletableFuture<Boolean> asked = new CompletableFuture<>();

    ProgressLine.showing(console, () -> asked.complete(true) ? "1 of 2" : "2 of 2", asked::join);

    assertThat(err.toString(UTF_8)).startsWith("\r\033[K1 of 2").endsWith("\r\033[K");
  }
}
