package dev.plumbline.joins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.Recorded;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.StateFixture;
import dev.plumbline.testing.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ProofTest {
  private static final StateFixture HEALTHY = StateFixture.HEALTHY;
  private static final StoredPlan PLAN = StateFixture.PLAN;
  private static final StateFixture FAILED =
      HEALTHY
          .with("/attempt/state", Node.of("failed"))
          .with("/attempt/terminal_classification", Node.of("preempted"));

  private static Map<AbsolutePath, FileFacts> files(Chain chain) {
    return chain.candidate().value().filePaths().stream()
        .collect(Collectors.toMap(path -> path, path -> StateFixture.dataFile(path.lastPart())));
  }

  private static Result<VerifiedWinner> verify(List<Recorded<AttemptManifest>> attempts) {
    return WinnerJoin.verify(
        PLAN, HEALTHY.shard(1), attempts, HEALTHY.chain(), files(HEALTHY.chain()));
  }

  private static Recorded<AttemptManifest> retry(int ordinal) {
    return FAILED
        .with("/attempt/attempt_ordinal", Node.of(ordinal))
        .with("/attempt/attempt_id", Node.of(AttemptId.of(ordinal).text()))
        .attempt();
  }

  @Test
  void proofCarriesWhatPublishingNeeds() {
    VerifiedWinner winner = verify(List.of(HEALTHY.attempt())).orElseThrow();

    assertThat(winner.bytes()).isEqualTo(HEALTHY.source("winner").bytes());
    assertThat(winner.reference())
        .isEqualTo(
            new ArtifactReference(
                new AbsolutePath("/scratch/plumb/runs/r/shards/shard-00001/winner.json"),
                Sha256.of(winner.bytes())));
    assertThat(winner.attempt().value()).isEqualTo(HEALTHY.attempt().value());
    assertThat(winner.candidate().actualRecords()).isEqualTo(251);
  }

  @Test
  void overtakenAttemptHasNoProof() {
    assertThat(Scenario.errors(verify(List.of(HEALTHY.attempt(), retry(2)))))
        .containsOnly(Code.WINNER_LATEST);
    assertThat(Scenario.errors(verify(List.of(FAILED.attempt()))))
        .as("a failed verdict")
        .containsExactly(Code.WINNER_LATEST);
    assertThat(Scenario.errors(verify(List.of()))).containsExactly(Code.WINNER_LATEST);
  }

  @Test
  void attemptListMustBeTheShardsOwnAndWhole() {
    assertThat(verify(List.of(retry(2), retry(3), HEALTHY.attempt())).diagnostics())
        .filteredOn(each -> each.code() == Code.ATTEMPT_SEQUENCE)
        .extracting(Diagnostic::message)
        .containsExactly(
            "the attempt's `attempt_ordinal` is 2, but it must be 1: the shard has no attempt-0001 before it",
            "the attempt's `attempt_ordinal` is 1, but it must be 4: the shard has no attempt-0004 before it");
    assertThat(
            Scenario.errors(
                verify(List.of(HEALTHY.with("/attempt/run_id", Node.of("s")).attempt()))))
        .contains(Code.RUN_ID);
    assertThat(
            Scenario.errors(
                WinnerJoin.verify(
                    PLAN,
                    HEALTHY.shard(2),
                    List.of(HEALTHY.attempt()),
                    HEALTHY.chain(),
                    files(HEALTHY.chain()))))
        .contains(Code.SHARD_ID, Code.ATTEMPT_SEQUENCE);
  }

  private static final StateFixture OPEN =
      HEALTHY
          .with("/attempt/state", Node.of("running"))
          .with("/attempt/terminal_classification", Node.Null.VALUE);

  private static List<String> among(
      Recorded<AttemptManifest> attempt, List<Recorded<AttemptManifest>> others) {
    return AttemptJoin.join(PLAN, attempt, others).diagnostics().stream()
        .map(each -> each.code() + " " + each.location().path())
        .toList();
  }

  private static Recorded<AttemptManifest> second() {
    return FAILED
        .with("/attempt/attempt_ordinal", Node.of(2))
        .with("/attempt/attempt_id", Node.of("attempt-0002"))
        .with("/attempt/candidate_output", Node.Null.VALUE)
        .attempt();
  }

  @Test
  void attemptTakesItsPlaceAmongTheOthers() {
    assertThat(
            AttemptJoin.join(PLAN, second(), List.of(second(), FAILED.attempt()))
                .orElseThrow()
                .shardId())
        .isEqualTo(ShardId.of(1));
    assertThat(among(second(), List.of())).containsExactly("attempt-sequence /attempt_ordinal");
    assertThat(among(second(), List.of(OPEN.attempt()))).containsExactly("attempt-sequence /state");
    assertThat(
            among(
                second(),
                List.of(
                    FAILED
                        .with(
                            "/attempt/created_at",
                            Node.of(FAILED.attempt().value().updatedAt().toString()))
                        .attempt())))
        .containsExactly("attempt-sequence /created_at");
    assertThat(among(second(), List.of(FAILED.with("/attempt/run_id", Node.of("s")).attempt())))
        .containsExactly("run-id /run_id");
    assertThat(
            among(
                second(),
                List.of(FAILED.with("/attempt/shard_id", Node.of("shard-00002")).attempt())))
        .contains("attempt-sequence /shard_id");
  }

  @Test
  void verdictOverridesAnOpenRecordButNoOtherVerdict() {
    assertThat(among(second(), List.of(OPEN.attempt(), FAILED.attempt()))).isEmpty();
    assertThat(among(second(), List.of(FAILED.attempt(), OPEN.attempt()))).isEmpty();
    assertThat(among(HEALTHY.attempt(), List.of(FAILED.attempt())))
        .containsExactly("attempt-sequence /attempt_ordinal");
  }

  @Test
  void winnerJoinSeesALaterAttemptOnlyIfItIsGiven() {
    assertThat(WinnerJoin.join(PLAN, HEALTHY.chain(), List.of(HEALTHY.attempt())).orElseThrow())
        .isEqualTo(HEALTHY.chain().winner().value());
    assertThat(Scenario.errors(WinnerJoin.join(PLAN, HEALTHY.chain(), List.of(second()))))
        .containsExactly(Code.WINNER_LATEST);
    assertThat(
            Scenario.errors(
                WinnerJoin.join(
                    PLAN, HEALTHY.with("/winner/run_id", Node.of("s")).chain(), List.of())))
        .contains(Code.RUN_ID);
  }

  @Test
  void noProofFollowsAnAttemptThatIsStillOpen() {
    assertThat(Scenario.errors(verify(List.of(OPEN.attempt(), second()))))
        .contains(Code.ATTEMPT_SEQUENCE);
    Disagreements found = new Disagreements();
    JoinRules.sequence(
        null,
        List.of(
            OPEN.with("/attempt/created_at", Node.of(OPEN.attempt().value().updatedAt().toString()))
                .attempt(),
            second()),
        found);
    assertThat(found.diagnostics())
        .extracting(each -> each.location().path())
        .containsExactlyInAnyOrder("/state", "/created_at");
  }

  @Test
  void attemptMayFollowTheHighestOrdinal() {
    var highest = FAILED.with("/attempt/attempt_ordinal", Node.of(Long.MAX_VALUE)).attempt();

    assertThat(Scenario.errors(verify(List.of(highest, HEALTHY.attempt()))))
        .containsOnlyOnce(Code.ATTEMPT_SEQUENCE);
  }

  @Test
  void candidateListsNoFileOfAnotherAttempt() {
    String path = "/candidate/files/0/relative_path";

    assertThat(
            WinnerJoin.join(PLAN, HEALTHY.with(path, Node.of("attempt-0001/a.parquet")).chain())
                .diagnostics())
        .isEmpty();
    assertThat(
            Scenario.errors(
                WinnerJoin.join(
                    PLAN, HEALTHY.with(path, Node.of("attempt-0002/a.parquet")).chain())))
        .containsExactly(Code.DATASET_PATH);
  }

  static Stream<Arguments> wrongFiles() {
    Sha256 data = StateFixture.DATA;
    FileFacts.Footer footer = new FileFacts.Parquet(51, List.of("id", "text"));
    return Stream.of(
        Arguments.of(null, "file-digest: the data file cannot be used: it was not inspected"),
        Arguments.of(
            new FileFacts.Unusable("b", "it is a link"),
            "file-digest: the data file cannot be used: it is a link"),
        Arguments.of(
            new FileFacts.Regular("b", 901, data, footer),
            "file-digest: the data file has 901 bytes, but it is listed with 900"),
        Arguments.of(
            new FileFacts.Regular("b", 900, PLAN.digest(), footer),
            "file-digest: the data file has the digest "
                + PLAN.digest()
                + ", but it is listed with "
                + data),
        Arguments.of(
            new FileFacts.Regular("b", 900, data, new FileFacts.NoFooter("it is cut")),
            "file-rows: the data file has no readable Parquet footer: it is cut"),
        Arguments.of(
            new FileFacts.Regular("b", 900, data, new FileFacts.Parquet(50, List.of("id", "text"))),
            "file-rows: the data file has 50 rows, but it is listed with 51"),
        Arguments.of(
            new FileFacts.Regular("b", 900, data, new FileFacts.Parquet(51, List.of("id", "txt"))),
            "file-schema: its schema has txt where `a.parquet` has text"),
        Arguments.of(
            new FileFacts.Regular("b", 900, data, new FileFacts.Parquet(51, List.of("id"))),
            "file-schema: its schema has nothing where `a.parquet` has text"));
  }

  @ParameterizedTest
  @MethodSource("wrongFiles")
  void wrongFileHasNoProof(FileFacts second, String expected) {
    Chain chain = HEALTHY.chain();
    Map<AbsolutePath, FileFacts> files = new HashMap<>(files(chain));
    files.compute(chain.candidate().value().filePaths().getLast(), (_, _) -> second);

    assertThat(
            WinnerJoin.verify(PLAN, HEALTHY.shard(1), List.of(chain.attempt()), chain, files)
                .diagnostics())
        .extracting(each -> each.code() + ": " + each.message())
        .containsExactly(expected);
  }

  @Test
  void mergedFileNeedsAFooterOnlyIfItIsParquet() {
    Disagreements found = new Disagreements();
    for (String name : List.of("part.parquet", "part.jsonl")) {
      new JoinRules(PLAN, found)
          .mergedFile(
              new DataFile(new RelativePath(name), StateFixture.DATA, 1, 1),
              new FileFacts.Regular(name, 1, StateFixture.DATA, new FileFacts.NoFooter("no")));
    }

    assertThat(found.diagnostics())
        .extracting(each -> each.code() + " " + each.location().file())
        .containsExactly("merge-output part.parquet");
  }

  @Test
  void mergingNeedsEveryWinnerOfThisPlanInOrder() {
    ShardSet shards = HEALTHY.joinShards(0, 1, 2, 3).orElseThrow();
    List<VerifiedWinner> winners = IntStream.range(0, 4).mapToObj(ProofTest::winnerOf).toList();
    ShardSet ofAnotherPlan = new ShardSet(StoredPlan.of(Scenario.EVERYTHING.plan()));

    assertThat(VerifiedRun.of(shards, winners).orElseThrow())
        .extracting(VerifiedRun::plan, VerifiedRun::winners)
        .containsExactly(PLAN, winners);
    assertThat(Scenario.errors(VerifiedRun.of(shards, winners.subList(0, 3))))
        .containsExactly(Code.MERGE_INPUTS);
    assertThat(Scenario.errors(VerifiedRun.of(shards, winners.reversed()))).hasSize(4);
    assertThat(Scenario.errors(VerifiedRun.of(ofAnotherPlan, winners))).hasSize(4);
  }

  private static VerifiedWinner winnerOf(int shard) {
    StateFixture moved = HEALTHY;
    long rows = PLAN.plan().shards().get(shard).recordRange().length();
    for (String record : List.of("attempt", "result", "candidate", "winner")) {
      String text =
          Trees.json(HEALTHY.records().get(record))
              .replace("$ATTEMPT", "$RUN/shards/shard-00001/attempts/attempt-0001")
              .replace("shard-00001", ShardId.of(shard).text())
              .replace(":251", ":" + rows)
              .replace(":51", ":" + (rows - 200))
              .replace("\"array_task_id\":1", "\"array_task_id\":" + shard);
      moved = moved.with("/" + record, Trees.yaml(text));
    }
    Chain chain = moved.chain();
    Map<AbsolutePath, FileFacts> files = new HashMap<>(files(chain));
    files.put(
        chain.candidate().value().filePaths().getLast(),
        new FileFacts.Regular(
            "b", 900, StateFixture.DATA, new FileFacts.Parquet(rows - 200, List.of("id", "text"))));
    return WinnerJoin.verify(PLAN, HEALTHY.shard(shard), List.of(chain.attempt()), chain, files)
        .orElseThrow();
  }
}
