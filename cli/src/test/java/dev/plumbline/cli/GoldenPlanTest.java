package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The plans in {@code plans/} were written by data-designer-slurm 1.0.0rc1, and never by us. */
class GoldenPlanTest {
  @ParameterizedTest
  @CsvSource({
    "single-node,--hostname=laptop",
    "multi-node,--cluster=main",
    "multi-deployment,--hostname=login2.hpc.example.org",
    "shared-node,--hostname=laptop",
    "sharded-seed,--hostname=laptop"
  })
  void hasTheBytesOfDataDesignerSlurm(String name, String selection) throws IOException {
    Path folder = Golden.RESOURCES.resolve("plans").resolve(name);
    String plan =
        "plan run.yaml --profile-file profile.yaml --lock run.lock.json --run-id run-0001 "
            + selection;
    String summary = Invocation.of(folder, plan).out();

    assertThat(Invocation.of(folder, plan + " --format json").out())
        .isEqualTo(Files.readString(folder.resolve("plan.json")));
    assertThat(summary).contains(Sha256.of(Files.readAllBytes(folder.resolve("plan.json"))).hex());
    assertThat(Invocation.of(folder, "show plan.json").out()).isEqualTo(summary);
    Golden.assertMatches(folder.resolve("summary.txt"), summary);
  }

  /** These use extensions, so the bytes are our own. They must never change. */
  @ParameterizedTest
  @ValueSource(strings = {"hosted", "questions"})
  void exampleKeepsItsBytes(String name) throws IOException {
    Path examples = Golden.REPOSITORY.resolve("examples");
    Invocation plan =
        Invocation.of(
            examples,
            "plan "
                + name
                + "/run.yaml --lock "
                + name
                + "/run.lock.json --profile-file profile.yaml --format json");

    assertThat(plan.err()).isEmpty();
    Golden.assertMatches(Golden.RESOURCES.resolve("plans/example-" + name + ".json"), plan.out());
  }

  @Test
  void bytesAreTheSameInAnotherLocaleTimeZoneFolderAndEnvironment(@TempDir Path elsewhere)
      throws Exception {
    Path examples = Golden.REPOSITORY.resolve("examples");
    for (String locale : List.of("tr_TR", "ar_EG")) {
      var process =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-Duser.language=" + locale.substring(0, 2),
                  "-Duser.country=" + locale.substring(3),
                  "-Dfile.encoding=ISO-8859-1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Plumb.class.getName(),
                  "plan",
                  examples.resolve("questions/run.yaml").toString(),
                  "--profile-file=" + examples.resolve("profile.yaml"),
                  "--lock=" + examples.resolve("questions/run.lock.json"),
                  "--format=json")
              .directory(elsewhere.toFile())
              .redirectErrorStream(true);
      process.environment().clear();
      process
          .environment()
          .putAll(Map.of("TZ", "Pacific/Chatham", "LC_ALL", "C.UTF-8", "HF_TOKEN", "hunter2"));

      assertThat(process.start().getInputStream())
          .hasBinaryContent(
              Files.readAllBytes(Golden.RESOURCES.resolve("plans/example-questions.json")));
    }
  }
}
