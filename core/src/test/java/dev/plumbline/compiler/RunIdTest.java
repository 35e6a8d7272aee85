package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunIdTest {
  private static final Scenario BASE = Scenario.EVERYTHING;

  /** If this changes, every run in every workspace is submitted and paid for again. */
  @Test
  void neverChanges() {
    assertThat(BASE.plan().runId()).hasToString("everything-9fc27a7592a8");
  }

  @Test
  void ignoresHowTheProfileWasFoundAndWhichVersionCompiled() {
    String bundle =
        "{path: /scratch/plumb/runtime/"
            + "c".repeat(64)
            + ".tar.gz, sha256: "
            + "c".repeat(64)
            + "}";
    Scenario otherCatalog =
        new Scenario(
            BASE.run(),
            Trees.with(BASE.profile(), "/clusters/lab", null),
            BASE.lock(),
            Options.NONE);

    assertThat(
            List.of(
                BASE.with(new Options("main", List.of(), null)),
                BASE.lock("/hostnames", null),
                BASE.lock("/catalog_path", "/elsewhere.yaml"),
                BASE.lock("/package_version", "v9"),
                BASE.lock("/runtime_bundle", bundle),
                otherCatalog))
        .allSatisfy(other -> {
          assertThat(other.plan().runId()).isEqualTo(BASE.plan().runId());
          assertThat(other.plan().digest()).isNotEqualTo(BASE.plan().digest());
        });
  }

  @Test
  void followsAnyOtherChange() {
    assertThat(
            Stream.of(
                    BASE,
                    BASE.run("/array_tasks/count", "5"),
                    BASE.run("/builder/inline/columns/0/prompt", "Another."),
                    BASE.cluster("/gpu_type", "a100"),
                    BASE.lock("/pins/org~1embedder/commit", "f".repeat(40)),
                    BASE.lock("/dependencies/packages/0/version", "v3.3"))
                .map(each -> each.plan().runId()))
        .doesNotHaveDuplicates();
  }

  @Test
  void longNameIsCutToFit() {
    assertThat(BASE.run("/name", "n".repeat(128)).plan().runId().text())
        .matches("n{115}-[0-9a-f]{12}");
  }
}
