package dev.plumbline.joins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Tally;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RowSelection;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.StateFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Four shards, of which shard 1 has the 251 records from 251 on. Its part of the target is 100
 * rows.
 */
class KeepRulesTest {
  private static final String RULES = "where: ['{{ a }}'], unique: [question]";
  private static final StoredPlan ALL_THAT_PASS = plan("{" + RULES + "}");
  private static final StoredPlan TARGET = plan("{" + RULES + ", rows: 400}");
  private static final AttemptKey KEY = StateFixture.HEALTHY.attempt().value().key();
  private static final RelativePath FILE = new RelativePath("plumb-filtered/values.parquet");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          where[0]  | 251,260-262,501 | ''      | ''          | ''
          unique[0] | 300             | ''      | 301,400     | ''
          where[0]  | 251-260         | 361-501 | ''          | ''
          where[0]  | 251-260         | 362-501 | 270         | ''
          where[0]  | 251-260         | 360-501 | ''          | 99 rows reach no target
          where[0]  | 251-260         | 361-501 | 270         | 99 rows reach no target
          where[0]  | 251-260         | 360-500 | ''          | is not the end
          where[0]  | 251-260         | 300,362-501 | ''      | is not the end
          where[0]  | 250-260         | ''      | ''          | outside the shard
          where[0]  | 251,450         | 400-501 | ''          | listed twice
          where[1]  | 251             | ''      | ''          | no such rule
          where[0]  | 251             | ''      | 251         | is no row
          """)
  void onlyATrueAccountWins(
      String rule, String filtered, String notNeeded, String duplicates, String fault) {
    List<String> found =
        messages(
            WinnerJoin.join(
                TARGET, chain(TARGET, list(KEY, rule, filtered, notNeeded, duplicates))));

    assertThat(found).hasSize(fault.isEmpty() ? 0 : 1).allMatch(message -> message.contains(fault));
  }

  @Test
  void withoutATargetEveryRecordIsNeeded() {
    assertThat(
            messages(
                WinnerJoin.join(
                    ALL_THAT_PASS, chain(ALL_THAT_PASS, list(KEY, "where[0]", "251-260", "", "")))))
        .isEmpty();
    assertThat(
            messages(
                WinnerJoin.join(
                    ALL_THAT_PASS, chain(ALL_THAT_PASS, list(KEY, "where[0]", "251", "501", "")))))
        .singleElement()
        .asString()
        .contains("reach no target");
  }

  @Test
  void aListGoesWithKeepAndWithNoOtherPlan() {
    Recorded<LeftOut> list = list(KEY, "where[0]", "251", "", "");
    Chain bare = with(fixture(TARGET).chain(), null);

    assertThat(messages(WinnerJoin.join(TARGET, bare)))
        .singleElement()
        .asString()
        .contains("are needed");
    assertThat(messages(WinnerJoin.join(TARGET, with(bare, list))))
        .singleElement()
        .asString()
        .contains("are needed");
    assertThat(messages(WinnerJoin.join(TARGET, with(chain(TARGET, list), null))))
        .singleElement()
        .asString()
        .contains("are needed");
    assertThat(messages(WinnerJoin.join(StateFixture.PLAN, chain(StateFixture.PLAN, list))))
        .anyMatch(message -> message.contains("must be absent"));
  }

  @Test
  void theListIsTheOneThatTheCandidateCites() {
    Chain sound = chain(TARGET, list(KEY, "where[0]", "251", "400-501", ""));
    AttemptKey other = new AttemptKey(KEY.runId(), KEY.shardId(), AttemptId.of(2));
    Disagreements audit = new Disagreements();
    new JoinRules(TARGET, audit)
        .leftOut(sound.candidate(), list(KEY, "where[0]", "252", "400-501", ""), List.of());

    assertThat(audit.diagnostics())
        .singleElement()
        .extracting(Diagnostic::message)
        .asString()
        .contains("left_out/sha256");
    assertThat(
            messages(
                WinnerJoin.join(
                    TARGET, with(sound, list(KEY, "where[0]", "251-252", "401-501", "")))))
        .hasSize(3)
        .anyMatch(message -> message.contains("left_out/filtered"))
        .anyMatch(message -> message.contains("left_out/not_needed"));
    assertThat(
            Scenario.errors(
                WinnerJoin.join(TARGET, chain(TARGET, list(other, "where[0]", "251", "", "")))))
        .containsExactly(Code.SAME_ATTEMPT);
  }

  @Test
  void noRecordIsBothFilteredAndRejected() {
    Chain chain = chain(TARGET, list(KEY, "where[0]", "251", "", ""));
    for (long record : List.of(251L, 252L)) {
      Disagreements found = new Disagreements();
      KeepRules.shard(
          TARGET,
          chain.candidate(),
          chain.leftOut(),
          List.of(new Reject(record, null, "answer", "cut", "why", 3)),
          found);

      assertThat(found.diagnostics()).hasSize(record == 251 ? 1 : 0);
    }
  }

  @Test
  void completeMeansThatAllFourAddUp() {
    StateFixture fixture = fixture(TARGET, list(KEY, "where[0]", "251", "400-501", ""));

    assertThat(
            Scenario.errors(
                CandidateOutputManifest.FORMAT.read(
                    fixture.with("/candidate/left_out/filtered", Node.of(2)).source("candidate"))))
        .containsExactly(Code.CANDIDATE_OUTCOME);
    assertThat(
            Scenario.errors(
                ClientResult.FORMAT.read(
                    fixture.with("/result/left_out_records", Node.of(2)).source("result"))))
        .containsExactly(Code.RESULT_OUTCOME);
    assertThat(
            messages(
                WinnerJoin.join(
                    TARGET,
                    fixture
                        .with("/result/left_out_records", Node.of(2))
                        .with("/result/actual_records", Node.of(249))
                        .chain())))
        .anyMatch(message -> message.contains("`left_out` is 103"));
  }

  @ParameterizedTest
  @CsvSource({
    "plumb-filtered/values.parquet, 3, 0",
    "plumb-filtered/values.parquet, 2, 1",
    "plumb-filtered/other.parquet, 3, 1"
  })
  void filteredRecordsKeepTheirValues(String name, long rows, int errors) {
    Disagreements found = new Disagreements();
    new JoinRules(TARGET, found)
        .filteredValues(
            list(KEY, "where[0]", "251-253", "", ""),
            new AttachmentList(
                List.of(new DataFile(new RelativePath(name), StateFixture.DATA, 9, rows)),
                List.of()));

    assertThat(found.diagnostics()).hasSize(errors);
  }

  @ParameterizedTest
  @CsvSource({"plumb-filtered/values.parquet, 1", "dropped-columns-parquet-files/rows.parquet, 2"})
  void noOtherFileStandsInForThoseValues(String name, int errors) {
    RelativePath file = new RelativePath(name);
    List<LeftOut.Group> groups =
        Stream.of("251", "252")
            .map(record -> new LeftOut.Group("where[0]", ranges(record), List.of(), file))
            .toList();
    Disagreements found = new Disagreements();

    KeepRules.values(
        LeftOut.FORMAT
            .record(LeftOut.FILE, new LeftOut(KEY, groups, List.of(), Filtered.NONE))
            .orElseThrow(),
        new AttachmentList(List.of(new DataFile(file, StateFixture.DATA, 9, 1)), List.of()),
        found);

    assertThat(found.diagnostics()).hasSize(errors);
  }

  @Test
  void aMergeKeepsNoRowThatItsShardFoundToBeADuplicate() {
    PlannedShard shard = ALL_THAT_PASS.plan().shards().get(1);
    List<ShardAccount> shards =
        List.of(ShardAccount.of(shard, List.of(), list(KEY, "where[0]", "251", "", "300").value()));
    for (String removed : List.of("300", "301")) {
      Disagreements found = new Disagreements();
      KeepRules.selection(ALL_THAT_PASS, shards, selection("r", "unique[0]", removed, ""), found);

      assertThat(found.diagnostics()).hasSize(removed.equals("300") ? 0 : 1);
    }
  }

  @Test
  void recordsThatAreNotNeededAllowNoRejects() {
    StoredPlan plan =
        StoredPlan.of(
            Scenario.EVERYTHING
                .run("/keep", "{" + RULES + ", rows: 400}")
                .run("/invocation/max_rejected", "0.1")
                .with(new Options(null, List.of(), new RunId("r")))
                .plan());
    RecordRange records = plan.plan().shards().get(1).recordRange();
    Disagreements found = new Disagreements();
    Node rejects =
        Node.Mapping.EMPTY.with("count", Node.of(20)).with("sha256", StateFixture.DATA.hex());

    RejectRules.check(
        plan,
        CandidateOutputManifest.FORMAT
            .read(
                fixture(plan, list(KEY, "where[0]", "251", "371-501", ""))
                    .with("/candidate/rejects", rejects)
                    .with("/candidate/actual_records", Node.of(99))
                    .with("/candidate/files/0/record_count", Node.of(48))
                    .source("candidate"))
            .orElseThrow(),
        null,
        found);

    assertThat(plan.plan().allowedRejects(records).any()).isEqualTo(26);
    assertThat(found.diagnostics())
        .extracting(Diagnostic::message)
        .anyMatch(message -> message.contains("at most the 13 that"));
  }

  @Test
  void aWinnerIsNotVerifiedWithoutThoseValues() {
    Chain chain = chain(TARGET, list(KEY, "where[0]", "251", "", ""));

    assertThat(
            messages(
                WinnerJoin.verify(
                    TARGET,
                    StateFixture.HEALTHY.shard(1),
                    List.of(chain.attempt()),
                    chain,
                    Map.of())))
        .anyMatch(message -> message.contains("filtered/0/file"));
  }

  /** Each shard has filtered its first record, and has the next 102 as rows. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''    | 101-102,352-353,603-604,854-855 | ''
          102   | 101,352-353,603-604,854-855     | ''
          5-12  | ''                              | ''
          5-11  | ''                              | leaves 401 rows
          5-13  | ''                              | leaves 399 rows
          0,5-12| ''                              | is no row
          ''    | 1,102,352-353,603-604,854-855   | not made of the last rows
          """)
  void aDatasetHasExactlyItsRowsAndLeavesOutOnlyTheLast(
      String duplicates, String surplus, String fault) {
    Result<VerifiedDataset> dataset =
        VerifiedDataset.of(run(), selection("r", "unique[0]", duplicates, surplus));

    assertThat(messages(dataset))
        .hasSize(fault.isEmpty() ? 0 : 1)
        .allMatch(message -> message.contains(fault));
    dataset
        .value()
        .ifPresent(proof -> {
          Tally tally = proof.tally();
          assertThat(tally.rows()).isEqualTo(400);
          assertThat(tally.filteredRecords())
              .isEqualTo(4 + Ranges.count(proof.selection().value().duplicates().records()));
          assertThat(tally.rows() + tally.filteredRecords() + tally.notNeeded())
              .isEqualTo(proof.run().plan().plan().records().length());
        });
  }

  @Test
  void aMergeRemovesRowsOnlyByTheRulesOfItsOwnRun() {
    Disagreements found = new Disagreements();
    new JoinRules(TARGET, found)
        .selection(
            run().winners().stream().map(VerifiedWinner::account).toList(),
            selection("other", "where[0]", "5-12", ""));

    assertThat(found.diagnostics())
        .extracting(Diagnostic::code)
        .containsExactlyInAnyOrder(Code.RUN_ID, Code.KEEP_ACCOUNT);
  }

  private static VerifiedRun run() {
    List<VerifiedWinner> winners = new ArrayList<>();
    for (PlannedShard shard : TARGET.plan().shards()) {
      long start = shard.recordRange().startIndex();
      Recorded<LeftOut> list =
          list(
              KEY,
              "where[0]",
              "" + start,
              (start + 103) + "-" + (shard.recordRange().endIndexExclusive() - 1),
              "");
      winners.add(
          new VerifiedWinner(
              TARGET,
              with(
                  fixture(TARGET).with("/winner/shard_id", Node.of(shard.shardId().text())).chain(),
                  list)));
    }
    return VerifiedRun.of(new ShardSet(TARGET), winners).orElseThrow();
  }

  private static Recorded<RowSelection> selection(
      String run, String rule, String duplicates, String surplus) {
    return RowSelection.FORMAT
        .record(
            RowSelection.FILE,
            new RowSelection(
                new RunId(run), Filtered.of(rule, ranges(duplicates)), ranges(surplus)))
        .orElseThrow();
  }

  private static StoredPlan plan(String keep) {
    return StoredPlan.of(
        Scenario.EVERYTHING
            .run("/keep", keep)
            .with(new Options(null, List.of(), new RunId("r")))
            .plan());
  }

  private static List<RecordRange> ranges(String text) {
    return Ranges.TEXT
        .read(Place.root(Source.of("", ""), Node.of(text)), Strictness.STORED, new Findings())
        .value();
  }

  private static Recorded<LeftOut> list(
      AttemptKey key, String rule, String filtered, String notNeeded, String duplicates) {
    LeftOut.Group group = new LeftOut.Group(rule, ranges(filtered), List.of(), FILE);
    return LeftOut.FORMAT
        .record(
            LeftOut.FILE,
            new LeftOut(
                key,
                List.of(group),
                ranges(notNeeded),
                Filtered.of("unique[0]", ranges(duplicates))))
        .orElseThrow();
  }

  private static Chain chain(StoredPlan plan, Recorded<LeftOut> list) {
    return with(fixture(plan, list).chain(), list);
  }

  private static Chain with(Chain chain, Recorded<LeftOut> list) {
    return new Chain(
        chain.attempt(), chain.result(), chain.candidate(), chain.winner(), null, null, list);
  }

  private static StateFixture fixture(StoredPlan plan) {
    return StateFixture.HEALTHY
        .with("/attempt/resolved_plan/sha256", Node.of(plan.digest().hex()))
        .with("/candidate/provenance_digest", Node.of(plan.digest().hex()));
  }

  private static StateFixture fixture(StoredPlan plan, Recorded<LeftOut> list) {
    long notNeeded = Ranges.count(list.value().notNeeded());
    long leftOut = list.value().filteredRecords() + notNeeded;
    return fixture(plan)
        .with(
            "/candidate/left_out",
            Node.Mapping.EMPTY
                .with("filtered", Node.of(leftOut - notNeeded))
                .with("not_needed", Node.of(notNeeded))
                .with("sha256", list.digest().hex()))
        .with("/candidate/actual_records", Node.of(251 - leftOut))
        .with("/candidate/files/0/record_count", Node.of(200 - leftOut))
        .with("/result/actual_records", Node.of(251 - leftOut))
        .with("/result/left_out_records", Node.of(leftOut));
  }

  private static List<String> messages(Result<?> result) {
    return result.diagnostics().stream().map(Diagnostic::message).toList();
  }
}
