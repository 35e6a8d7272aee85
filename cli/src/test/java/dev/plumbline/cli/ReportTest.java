package dev.plumbline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.plumbline.audit.AuditReport;
import dev.plumbline.audit.RunAudit;
import dev.plumbline.cli.report.RunPage;
import dev.plumbline.compiler.PlanReader;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.history.History;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptManifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The pages that it writes stay in {@code target/reports}, with their screenshots, to be looked at.
 */
class ReportTest {
  private static final String ALIAS = "<script>alert(1)</script>";
  private static final Timestamp START = new Timestamp(Instant.ofEpochSecond(1_800_000_000));
  private static final Path PAGES = Path.of("target/reports").toAbsolutePath();
  @TempDir Path folder;

  @Test
  void usersTextStaysText() throws IOException {
    String page = planPage();
    assertThat(page)
        .contains("&lt;script&gt;alert(1)&lt;/script&gt; 0")
        .doesNotContain("<script", "http://", "https://", "src=", "href=");
  }

  @Test
  void runShowsItsFailureAndItsDamage() throws Exception {
    TranscriptTest.shell(
        folder,
        "cp -r \"$EXAMPLES/finished-run\" run && chmod -R go= run && : >run/merge-output/part-00001.parquet");
    assertThat(Invocation.of(folder, "report run -o run.html").exit()).isEqualTo(Exit.HOLDS);
    assertThat(folder.resolve("run.html"))
        .content()
        .contains("Damaged", "merge-output", "shard 1: failed", "lost, in 1 failed attempt");
  }

  @Test
  void hoursAreThoseOfAllNodesAndLostOnesThoseOfFailures() throws IOException {
    History history = history(plan(3), 2);
    // Three nodes; three attempts of 30 minutes that won, and two of 10 that failed.
    assertThat(history.nodeHours()).isEqualTo(5.5);
    assertThat(history.lostNodeHours()).isEqualTo(1);
    assertThat(DoubleStream.of(history.throughput(7)).sum() * history.seconds() / 7)
        .isCloseTo(3 * 1200, within(1e-6));
  }

  @Test
  void memoryOfAGpuIsShownInItsParts() throws IOException {
    ResolvedPlan plan = plan(2).plan();
    List<MemoryBudget> budgets =
        List.of(
            new MemoryBudget.Estimate(
                MemoryBudget.Verdict.FITS, 81_920, 73_728, 30_720, 2048, 1024, 8192),
            new MemoryBudget.Unknown("it has no config"));
    Node tree =
        ((Node.Mapping) ResolvedPlan.SHAPE.write(plan))
            .with("memory_budgets", Node.of(budgets, MemoryBudget.SHAPE::write));
    Files.write(folder.resolve("plan.json"), Canonical.PRETTY.bytes(tree));
    assertThat(Invocation.of(folder, "report plan.json -o memory.html").exit())
        .isEqualTo(Exit.HOLDS);
    assertThat(
            Files.copy(
                folder.resolve("memory.html"),
                Files.createDirectories(PAGES).resolve("memory.html"),
                StandardCopyOption.REPLACE_EXISTING))
        .content()
        .containsSubsequence(
            "weights: 30 GiB",
            "overhead: 2 GiB",
            "KV cache: 40 GiB",
            "not claimed: 8 GiB",
            ">unknown<");
  }

  @Test
  void tenThousandShardsShareLanesAndEveryFailureShows() throws IOException {
    String page = runPage(10_000, 1000);
    assertThat(page).hasSizeLessThan(300_000).contains("shards 9000 to 9049: failed");
    assertThat(Pattern.compile("<rect class=\"failed\"").matcher(page).results().count())
        .isEqualTo(10);
  }

  @Tag("real")
  @ParameterizedTest
  @CsvSource({"light,1,ffffff", "dark,0,14171c"})
  void chromiumShowsEachPageInBothSchemes(String scheme, int setting, String background)
      throws Exception {
    Files.createDirectories(PAGES);
    for (Map.Entry<String, String> page :
        Map.of("plan", planPage(), "small", runPage(3, 2), "large", runPage(10_000, 1000))
            .entrySet()) {
      String name = page.getKey() + "-" + scheme;
      Files.writeString(PAGES.resolve(name + ".html"), page.getValue());
      TranscriptTest.shell(
          PAGES,
          "chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=%s --blink-settings=preferredColorScheme=%d --window-size=1040,1600 --screenshot=%3$s.png --dump-dom %3$s.html >%3$s.dom"
              .formatted(folder, setting, name));
      assertThat(PAGES.resolve(name + ".dom"))
          .content()
          .contains(">&lt;script&gt;alert(1)&lt;/script&gt; 0</td>")
          .doesNotContain("<script");
      assertThat(ImageIO.read(PAGES.resolve(name + ".png").toFile()).getRGB(2, 2) & 0xffffff)
          .isEqualTo(Integer.parseInt(background, 16));
    }
  }

  private String planPage() throws IOException {
    plan(8);
    assertThat(Invocation.of(folder, "report plan.json -o plan.html").exit()).isEqualTo(Exit.HOLDS);
    return Files.readString(folder.resolve("plan.html"));
  }

  private String runPage(int shards, int failingEvery) throws IOException {
    StoredPlan plan = plan(shards);
    return new RunPage(
            plan,
            history(plan, failingEvery),
            null,
            Optional.empty(),
            Optional.empty(),
            List.of(),
            new AuditReport(plan.plan().runId(), shards, shards, true, List.of(), List.of()),
            RunAudit.Depth.DATA)
        .page()
        .html();
  }

  private StoredPlan plan(int shards) throws IOException {
    Path example = Golden.REPOSITORY.resolve("examples/questions");
    for (String name : List.of("run.yaml", "builder.yaml")) {
      Files.writeString(
          folder.resolve(name),
          Files.readString(example.resolve(name))
              .replaceAll(
                  "(alias: |^ +)writer(?=:|$)".replace("(alias", "(?m)(alias"), "$1'" + ALIAS + "'")
              .replace("count: 8", "count: " + shards)
              .replace("max_concurrent: 4", "max_concurrent: 2"));
    }
    Invocation done =
        Invocation.of(
            folder,
            "plan run.yaml -o plan.json --profile-file %s --lock %s"
                .formatted(example.resolve("../profile.yaml"), example.resolve("run.lock.json")));
    assertThat(done.exit()).as(done.err()).isEqualTo(Exit.HOLDS);
    return PlanReader.read(new Source("plan.json", Files.readAllBytes(folder.resolve("plan.json"))))
        .orElseThrow();
  }

  private static History history(StoredPlan plan, int failingEvery) {
    List<AttemptHistory> attemptHistories = new ArrayList<>();
    for (int shard = 0; shard < plan.plan().shards().size(); shard++) {
      Timestamp start = START.plusSeconds(60 + 3L * shard);
      boolean fails = shard % failingEvery == 0;
      if (fails) {
        attemptHistories.add(
            new AttemptHistory(
                shard,
                1,
                AttemptManifest.State.FAILED,
                START,
                start,
                start.plusSeconds(600),
                null,
                Failure.of(Failure.Cause.NODE_FAILURE, "the job's node failed").on("n7", false),
                null,
                0));
      }
      Timestamp again = start.plusSeconds(fails ? 900 : 0);
      attemptHistories.add(
          new AttemptHistory(
              shard,
              fails ? 2 : 1,
              AttemptManifest.State.SUCCEEDED,
              fails ? start.plusSeconds(600) : START,
              again,
              again.plusSeconds(1800),
              new Progress(
                  again.plusSeconds(300),
                  again.plusSeconds(1800),
                  0,
                  1200,
                  0,
                  false,
                  false,
                  Map.of()),
              null,
              null,
              0));
    }
    return new History(plan.plan(), attemptHistories);
  }
}
