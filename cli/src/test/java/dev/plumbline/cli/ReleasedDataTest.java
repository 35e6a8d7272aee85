package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.ParquetFooter;
import dev.plumbline.state.FileFacts;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each release wrote keeps opening. {@code resources/released/record} made the archives. */
class ReleasedDataTest {
  /** Plans hold absolute paths, so the archive is unpacked where it was recorded. */
  private static final Path ROOT = Path.of("/tmp/plumbline-released");

  private FileChannel turn;

  @BeforeEach
  void takeTurn() throws Exception {
    // Root runs some of these tests, and an ordinary user the others.
    TranscriptTest.shell(
        ROOT.getParent(), "[ -e %1$s.lock ] || { umask 0; : >>%1$s.lock; }".formatted(ROOT));
    turn = FileChannel.open(Path.of(ROOT + ".lock"), WRITE);
    turn.lock();
  }

  private static void unpack(String release) throws Exception {
    TranscriptTest.shell(
        ROOT.getParent(),
        "rm -rf %1$s && mkdir %1$s && tar -xzf \"$RESOURCES/released/%2$s.tar.gz\" -C %1$s"
            .formatted(ROOT, release));
  }

  @AfterEach
  void remove() throws Exception {
    try {
      TranscriptTest.shell(ROOT.getParent(), "rm -rf " + ROOT);
    } finally {
      turn.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "eebb6db, finished-aeb5bf9e19ef, 12, 0",
    "eebb6db, failed-11faa230b2c5, 12, 0",
    "eebb6db, half-9edf48ba5ec8, 12, 0",
    "eebb6db, questions-09f1386562ac, 100000, 8",
    "e500bf2, finished-935f91e5cf83, 12, 0",
    "e500bf2, failed-21b2faa9910b, 12, 0",
    "e500bf2, auto-9fd374152ab5, 12, 0",
    "e500bf2, rejects-40221586bc74, 12, 0",
    "e500bf2, attachments-a21cb38937d9, 12, 0",
    "e500bf2, recipe-b406ba6621f0, 12, 0",
    "e500bf2, questions-bd5850b6780c, 100000, 8"
  })
  void planOpensAndItsLockGivesItAgain(String release, String id, long records, long gpus)
      throws Exception {
    unpack(release);
    Path folder = gpus > 0 ? ROOT.resolve("slurm") : projectOf(id);
    byte[] plan = Files.readAllBytes(folder.resolve("plan.json"));

    Node shown = json(Exit.HOLDS, folder, "show plan.json");
    plumb(
        Exit.HOLDS,
        folder,
        "plan run.yaml --profile-file profile.yaml --lock run.lock.json -o again.json");

    assertThat(shown.string("run_id")).isEqualTo(id);
    assertThat(shown.string("plan_sha256")).isEqualTo(Sha256.of(plan).hex());
    assertThat(Json.number(shown.get("num_records"))).isEqualTo(records);
    assertThat(Json.number(shown.get("gpus_per_node"))).isEqualTo(gpus);
    assertThat(folder.resolve("again.json")).content(UTF_8).isEqualTo(new String(plan, UTF_8));
  }

  @ParameterizedTest
  @CsvSource({
    "eebb6db, finished-aeb5bf9e19ef, HOLDS, succeeded, 12, 2, Holds by the audit",
    "eebb6db, failed-11faa230b2c5, REFUSED, failed, 11, 1, record 7 (seed row 7) keeps failing",
    "eebb6db, half-9edf48ba5ec8, HOLDS, cancelled, 10, 1, the run was cancelled",
    "e500bf2, finished-935f91e5cf83, HOLDS, succeeded, 12, 2, Holds by the audit",
    "e500bf2, failed-21b2faa9910b, REFUSED, failed, 11, 1, record 7 (seed row 7) keeps failing",
    "e500bf2, half-abdd9f532155, HOLDS, cancelled, 11, 1, the run was cancelled",
    "e500bf2, auto-9fd374152ab5, HOLDS, cancelled, 11, 1, the run was cancelled",
    "e500bf2, rejects-40221586bc74, HOLDS, succeeded, 11, 2, Holds by the audit",
    "e500bf2, cut-07547d3d80cd, HOLDS, succeeded, 12, 2, kept without a mark",
    "e500bf2, attachments-a21cb38937d9, HOLDS, succeeded, 12, 2, Holds by the audit",
    "e500bf2, recipe-b406ba6621f0, REFUSED, failed, 11, 1, record 7 (seed row 7) keeps failing",
    "e500bf2, reusing-966e2e8b8be2, HOLDS, succeeded, 12, 2, Holds by the audit"
  })
  void runFolderOpens(
      String release, String id, Exit exit, String state, long rows, long won, String reported)
      throws Exception {
    unpack(release);
    Node audit = json(Exit.HOLDS, ROOT, "verify " + run(id));
    Node status = json(exit, ROOT, "status " + run(id));
    plumb(Exit.HOLDS, ROOT, "report " + run(id) + " -o report.html");

    assertThat(Json.number(audit.get("winners"))).isEqualTo(won);
    assertThat(((Node.Bool) audit.get("data_checked")).value()).isTrue();
    assertThat(((Node.Bool) audit.get("merged")).value()).isEqualTo(state.equals("succeeded"));
    assertThat(status.string("run_id")).isEqualTo(id);
    assertThat(status.string("state")).isEqualTo(state);
    assertThat(Json.number(status.get("rows"))).isEqualTo(rows);
    assertThat(Json.number(status.get("shards").get("won"))).isEqualTo(won);
    assertThat(Files.readString(ROOT.resolve("report.html")).replaceAll("(<[^>]*>|\\s)+", " "))
        .contains(id, rows + " of 12", reported);
  }

  @ParameterizedTest
  @CsvSource({
    "eebb6db, failed-11faa230b2c5, 11, 7, 8",
    "eebb6db, half-9edf48ba5ec8, 6, 6, 12",
    "e500bf2, failed-21b2faa9910b, 11, 7, 8"
  })
  void unfinishedRunGivesItsVerifiedRows(
      String release, String id, long rows, long gapStart, long gapEnd) throws Exception {
    unpack(release);
    Node merged = json(Exit.HOLDS, ROOT, "merge " + run(id) + " --incomplete saved");

    assertThat(Json.number(merged.get("rows"))).isEqualTo(rows);
    try (FileChannel part = FileChannel.open(ROOT.resolve("saved/part-00000.parquet"))) {
      assertThat(((FileFacts.Parquet) ParquetFooter.read(part, part.size())).rows())
          .isEqualTo(rows);
    }
    Node marker =
        Json.parse(Files.readAllBytes(ROOT.resolve("saved/_INCOMPLETE.json"))).orElseThrow();
    assertThat(Json.items(marker.get("missing")))
        .singleElement()
        .returns(gapStart, gap -> Json.number(gap.get("start_index")))
        .returns(gapEnd, gap -> Json.number(gap.get("end_index_exclusive")));
  }

  /** The server ended its answers with "then" for the release, and ends them with "now" today. */
  @Tag("real")
  @ParameterizedTest
  @CsvSource({
    "eebb6db, failed-11faa230b2c5, 6, -1",
    "eebb6db, half-9edf48ba5ec8, 10, -1",
    "e500bf2, failed-21b2faa9910b, 6, -1",
    "e500bf2, auto-9fd374152ab5, 12, 10",
    "e500bf2, recipe-b406ba6621f0, 6, -1"
  })
  void unchangedRunFileFinishesItsRun(String release, String id, int keptRows, int gap)
      throws Exception {
    unpack(release);
    Path run = run(id);
    Path winner = run.resolve("shards/shard-00000/winner.json");
    byte[] won = Files.readAllBytes(winner);
    Project project = new Project(projectOf(id));
    // Today's build stands in for the release's bundle.
    String bundle = project.shell("sed -n 's/^bundle=//p' " + run + "/job.sh");
    assertThat(
            project.shell(
                "mkdir %1$s && ln -s \"$PLUMB_HOME\"/* %1$s && echo '-s files' >%1$s/files"
                    .formatted(bundle.replace(".tar.gz", ""))))
        .isEmpty();
    // Only the machine that started a local job can tell that it has ended.
    TranscriptTest.shell(
        run, "sed -i 's/recorder/%s/' local/*.json".formatted(Host.current().names().getFirst()));

    assertThat(project.plumb(0, "run run.yaml --profile-file profile.yaml"))
        .contains(id + ": succeeded");

    assertThat(project.runFolder()).isEqualTo(run);
    assertThat(run.resolve("resolved-plan.json"))
        .hasSameBinaryContentAs(project.folder.resolve("plan.json"));
    assertThat(winner).hasBinaryContent(won);
    project.assertExact(12);
    assertThat(project.column("answer"))
        .isEqualTo(
            IntStream.range(0, 12)
                .mapToObj(
                    row -> "About t" + row + (row < keptRows && row != gap ? " then" : " now"))
                .toList());
  }

  /**
   * The commit eebb6db did not pin a server's program, so nothing shows that its answers would be
   * the same.
   */
  @Tag("real")
  @ParameterizedTest
  @CsvSource({
    "eebb6db, finished-aeb5bf9e19ef, 0, -1",
    "eebb6db, failed-11faa230b2c5, 0, -1",
    "eebb6db, half-9edf48ba5ec8, 0, -1",
    "e500bf2, failed-21b2faa9910b, 12, 7",
    "e500bf2, auto-9fd374152ab5, 12, 10",
    "e500bf2, rejects-40221586bc74, 12, 7",
    "e500bf2, cut-07547d3d80cd, 0, -1"
  })
  void runIsReusedForMoreRecords(String release, String id, int keptRows, int gap)
      throws Exception {
    unpack(release);
    // An unpacked folder looks like one that was swapped, so its unpinned server would be in doubt.
    TranscriptTest.shell(ROOT, "touch .");
    Project project = new Project(projectOf(id));
    project.edit("run.yaml", "num_records: 12", "num_records: 14");
    project.edit("run.yaml", "count: 2", "count: 1");

    project.plumb(0, "run run.yaml --profile-file profile.yaml --reuse " + id);

    assertThat(project.column("answer"))
        .isEqualTo(
            IntStream.range(0, 14)
                .mapToObj(
                    row -> "About t" + row % 12 + (row < keptRows && row != gap ? " then" : " now"))
                .toList());
  }

  /** Here {@code throughput} chose 8, and now chooses 4. The first commit had only {@code auto}. */
  @ParameterizedTest
  @CsvSource({
    "eebb6db, sized-f755bf7019b8, 4",
    "e500bf2, sized-a3cb4dac225b, 8",
    "92c782f, sized-a3cb4dac225b, 8"
  })
  void runKeepsItsSizeAndItsId(String commit, String id, int size) throws Exception {
    Path folder = sizedRun(commit, id);

    assertThat(json(Exit.HOLDS, folder, "show plan.json").string("run_id")).isEqualTo(id);
    assertThat(plannedSize(folder, "")).isEqualTo(size);
    assertThat(folder.resolve("again.json")).hasSameBinaryContentAs(folder.resolve("plan.json"));
    assertThat(plannedSize(folder, " --run-id " + id)).isEqualTo(size);
  }

  /** The run file starts a second replica too late, so it is valid only at the run's own size. */
  @Test
  void runIsCheckedAtItsOwnSize() throws Exception {
    Path folder = sizedRun("e500bf2", "sized-a3cb4dac225b");
    List<String> check = List.of("check", "run.yaml", "--profile-file=../profile.yaml");
    Map<String, String> offline = Map.of("HF_HUB_OFFLINE", "1");

    assertThat(Invocation.of(folder, offline, false, check).err()).doesNotContain("launch-delay");
    TranscriptTest.shell(ROOT, "rm -r work/runs");
    assertThat(Invocation.of(folder, offline, false, check).err()).contains("launch-delay");
  }

  @Test
  void editedFileGetsTheNewSize() throws Exception {
    Path folder = sizedRun("e500bf2", "sized-a3cb4dac225b");
    TranscriptTest.shell(folder, "sed -i /rank_launch_stagger/d run.yaml");

    assertThat(plannedSize(folder, "")).isEqualTo(4);
  }

  @Test
  void runWithReusedRowsOrAGivenIdKeepsItsSize() throws Exception {
    unpack("sizes");
    Path folder = ROOT.resolve("92c782f");
    TranscriptTest.shell(folder, "sed -i /rank_launch_stagger/d run.yaml");
    RunFiles.Contents files =
        new RunFiles.Contents(
            new Authored(
                source(folder.resolve("run.yaml")),
                source(ROOT.resolve("profile.yaml")),
                _ -> new Authored.Missing("there is none", List.of())),
            source(folder.resolve("run.lock.json")));
    RunId first = new RunId("first");
    Reuse reuse =
        new Reuse(
            first,
            new ArtifactReference(new AbsolutePath(ROOT + "/plan.json"), Sha256.of(new byte[0])),
            first,
            List.of(),
            List.of("writer"),
            List.of(),
            List.of(),
            null,
            List.of(),
            Reuse.Keeping.NONE);
    Options earlier = Options.NONE.keeping(Map.of("writer", 8));
    ResolvedPlan named =
        PlanCompiler.compile(files.authored(), files.lock(), earlier.withRunId(first))
            .orElseThrow()
            .plan();
    ResolvedPlan reusing =
        PlanCompiler.compile(files.authored(), files.lock(), earlier, reuse).orElseThrow().plan();
    for (ResolvedPlan plan : List.of(named, reusing)) {
      Path run = Files.createDirectories(Path.of(plan.folder().root().text()));
      AtomicFile.replace(run.resolve(RunFolder.PLAN), plan::write);
    }

    assertThat(files.compile(Options.NONE, reuse).orElseThrow().plan().digest())
        .isEqualTo(reusing.digest());
    assertThat(plannedSize(folder, " --run-id first")).isEqualTo(8);
    assertThat(plannedSize(folder, " --run-id second")).isEqualTo(4);
    assertThat(plannedSize(folder, "")).isEqualTo(4);
  }

  /** The commit's project, with its plan in the workspace as if it had been submitted. */
  private static Path sizedRun(String commit, String id) throws Exception {
    unpack("sizes");
    Path run = Files.createDirectories(ROOT.resolve("work/runs").resolve(id));
    Files.copy(ROOT.resolve(commit).resolve("plan.json"), run.resolve(RunFolder.PLAN));
    return ROOT.resolve(commit);
  }

  private static long plannedSize(Path folder, String options) throws Exception {
    plumb(
        Exit.HOLDS,
        folder,
        "plan run.yaml --profile-file ../profile.yaml --lock run.lock.json -o again.json"
            + options);
    Node plan = Json.parse(Files.readAllBytes(folder.resolve("again.json"))).orElseThrow();
    return Json.number(
        Json.items(plan.get("deployments")).getFirst().get("topology").get("tensor_parallel"));
  }

  private static Source source(Path file) throws Exception {
    return new Source(file.toString(), Files.readAllBytes(file));
  }

  /** A killed command has deleted some of the listed files, so this deletes them one at a time. */
  @Test
  void everyRunVerifiesAfterEachFileThatCleanDeletes() throws Exception {
    unpack("eebb6db");
    String id = "finished-aeb5bf9e19ef";
    String unused = "work/runtime/" + "0".repeat(64);
    TranscriptTest.shell(
        projectOf(id),
        """
        mkdir -p ../home/worker && touch ../home/worker/requirements.txt
        mkdir %1$s && echo x >%1$s/plumb && echo x >%1$s.tar.gz
        for attempt in work/runs/*/shards/*/attempts/*; do
          mkdir -p $attempt/work/round-0001/parquet-files $attempt/work/round-0001/images
          cp $attempt/dataset/rows.parquet $attempt/work/round-0001/parquet-files
          echo x >$attempt/work/round-0001/images/only-copy.png
        done\
        """
            .formatted(unused));
    List<Path> listed = new ArrayList<>();
    for (Node item : Json.items(clean(id, "--dry-run").get("items"))) {
      for (String path : Json.strings(item.get("paths"))) {
        listed.addAll(Folders.walk(Path.of(path)).reversed());
      }
    }
    assertThat(listed)
        .hasSize(5)
        .contains(projectOf(id).resolve(unused + ".tar.gz"))
        .noneMatch(path -> path.endsWith("only-copy.png"));

    for (Path file : listed) {
      Files.delete(file);
      assertThat(plumb(Exit.HOLDS, ROOT, "verify " + run(id)))
          .contains("2 of 2 shards won; merged");
    }
    assertThat(Json.items(clean(id, "--yes").get("items"))).isEmpty();
    assertThat(Json.items(clean("half-9edf48ba5ec8", "--yes").get("items")))
        .as("a cancelled run's batches can still be used")
        .isEmpty();
  }

  private static Node clean(String id, String option) {
    Invocation done =
        Invocation.of(
            projectOf(id),
            Map.of("PLUMB_HOME", ROOT.resolve("home").toString()),
            false,
            List.of("clean", option, "--profile-file=profile.yaml", "--format=json"));
    assertThat(done.exit()).as(done.err()).isEqualTo(Exit.HOLDS);
    return Json.parse(done.out().getBytes(UTF_8)).orElseThrow();
  }

  private static Path projectOf(String id) {
    return ROOT.resolve(id.substring(0, id.indexOf('-')));
  }

  private static Path run(String id) {
    return projectOf(id).resolve("work/runs").resolve(id);
  }

  private static String plumb(Exit exit, Path folder, String line) {
    Invocation done = Invocation.of(folder, line);
    assertThat(done.exit()).as("%s: %s", line, done.err()).isEqualTo(exit);
    return done.out();
  }

  private static Node json(Exit exit, Path folder, String line) {
    return Json.parse(plumb(exit, folder, line + " --format json").getBytes(UTF_8)).orElseThrow();
  }
}
