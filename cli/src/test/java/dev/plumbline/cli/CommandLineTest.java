package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.runner.system.Host;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class CommandLineTest {
  private static final String PLAN =
      "plan run.yaml --profile-file profile.yaml --lock run.lock.json";

  private Path folder;

  @BeforeEach
  void copyBase(@TempDir Path scratch) throws IOException {
    folder = Golden.copyBase(scratch);
  }

  @Test
  void colourNeedsATerminalAndYieldsToNoColor() {
    List<String> refused = List.of("show", "run.yaml");

    assertThat(Invocation.of(folder, Map.of(), true, refused).err()).startsWith("\033[1;31merror");
    assertThat(Invocation.of(folder, Map.of(), false, refused).err()).startsWith("error");
    assertThat(Invocation.of(folder, Map.of("NO_COLOR", "1"), true, refused).err())
        .doesNotContain("\033");
  }

  @Test
  void savedPlanHasThePrintedBytesAndARefusalLeavesItWhole() throws IOException {
    String printed = Invocation.of(folder, PLAN + " -o plan.json --format json").out();
    Files.writeString(folder.resolve("run.yaml"), "oops");

    assertThat(Invocation.of(folder, PLAN + " -o plan.json").exit()).isEqualTo(Exit.REFUSED);
    assertThat(folder.resolve("plan.json")).hasContent(printed);
    assertThat(Golden.list(folder)).hasSize(5);
  }

  @Test
  void readingCommandsWriteNothing() throws IOException {
    List<Path> before = Golden.list(folder);

    assertThat(Invocation.of(folder, PLAN).exit()).isEqualTo(Exit.HOLDS);
    assertThat(Invocation.of(folder, "check run.yaml --offline --profile-file profile.yaml").exit())
        .isEqualTo(Exit.HOLDS);
    assertThat(Golden.list(folder)).isEqualTo(before);
  }

  @Test
  void profileComesFromTheHomeFolderWhenNoneIsNamed() throws IOException {
    Files.copy(folder.resolve("profile.yaml"), folder.resolve(".data-designer-slurm-profile.yml"));

    assertThat(
            Invocation.of(
                folder,
                Map.of("HOME", folder.toString()),
                false,
                List.of("plan", "run.yaml", "--lock", "run.lock.json")))
        .isEqualTo(Invocation.of(folder, PLAN));
  }

  @Test
  void builderIsFoundBesideTheFileThatALinkPointsTo(@TempDir Path elsewhere) throws IOException {
    Path link =
        Files.createSymbolicLink(elsewhere.resolve("link.yaml"), folder.resolve("run.yaml"));

    assertThat(
            Invocation.of(
                folder, "plan " + link + " --profile-file profile.yaml --lock run.lock.json"))
        .isEqualTo(Invocation.of(folder, PLAN));
  }

  @Test
  @Timeout(60)
  void pipeAsBuilderIsRefusedWithoutBeingOpened() throws Exception {
    Files.delete(folder.resolve("builder.yaml"));
    new ProcessBuilder("mkfifo", folder.resolve("builder.yaml").toString()).start().waitFor();

    assertThat(Invocation.of(folder, PLAN).err()).contains("builder-missing", "not a regular file");
  }

  @Test
  void endlessInputIsCutOffAtTheLimit() {
    assertThat(Invocation.of(folder, PLAN.replace("run.lock.json", "/dev/zero")).err())
        .contains("larger than 16 MiB");
  }

  @Test
  void fullDiskIsNoSuccess() throws IOException {
    try (OutputStream full = Files.newOutputStream(Path.of("/dev/full"))) {
      var terminal = new Terminal(full, OutputStream.nullOutputStream(), false);

      assertThat(Plumb.run(List.of(PLAN.split(" ", -1)), new Host(folder, Map.of()), terminal))
          .isEqualTo(Exit.UNAVAILABLE);
    }
  }

  @Test
  void readerThatLeavesEarlyDoesNotChangeTheVerdict() throws IOException {
    Files.writeString(folder.resolve("run.yaml"), "oops");
    Pipe pipe = Pipe.open();
    pipe.source().close();
    var terminal =
        new Terminal(Channels.newOutputStream(pipe.sink()), OutputStream.nullOutputStream(), false);

    assertThat(
            Plumb.run(
                List.of("check", "run.yaml", "--format=json"),
                new Host(folder, Map.of()),
                terminal))
        .isEqualTo(Exit.REFUSED);
  }
}
