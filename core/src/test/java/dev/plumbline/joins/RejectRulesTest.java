package dev.plumbline.joins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.StateFixture;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shard 1 has the 251 records from 251 on, and 1% of them, rounded up, is 3. */
class RejectRulesTest {
  private static final StoredPlan PLAN =
      StoredPlan.of(
          Scenario.EVERYTHING
              .run("/invocation/max_rejected", "0.01")
              .with(new Options(null, List.of(), new RunId("r")))
              .plan());
  private static final AttemptKey KEY = StateFixture.HEALTHY.attempt().value().key();

  @Test
  void rowsAndRejectsThatMakeUpTheShardWin() {
    Chain chain = chain(PLAN, list(KEY, 251, 300, 501), 3);
    assertThat(WinnerJoin.join(PLAN, chain).diagnostics()).isEmpty();
    assertThat(new VerifiedWinner(PLAN, chain).rejects())
        .extracting(Reject::record)
        .containsExactly(251L, 300L, 501L);
    assertThat(new VerifiedWinner(PLAN, StateFixture.HEALTHY.chain()).rejects()).isEmpty();
  }

  @Test
  void moreRejectsThanThePlanAllowsDoNot() {
    assertThat(errors(PLAN, chain(PLAN, list(KEY, 251, 252, 253, 254), 4)))
        .containsExactly(Code.REJECT_ALLOWANCE);
    assertThat(errors(StateFixture.PLAN, chain(StateFixture.PLAN, list(KEY, 251), 1)))
        .containsExactly(Code.REJECT_ALLOWANCE);
  }

  /** A tenth of the shard, rounded up, is 26. */
  @ParameterizedTest
  @CsvSource({
    "retry, 26, 3, true",
    "retry, 29, 0, true",
    "retry, 30, 0, false",
    "retry, 27, 3, false",
    "retry, 1, 4, false",
    "reject, 45, 3, true",
    "reject, 45, 4, false",
    "keep, 3, 0, true",
    "keep, 4, 0, false"
  })
  void cutAnswersHaveAnAllowanceOfTheirOwn(String mode, long cut, long others, boolean wins) {
    StoredPlan plan =
        StoredPlan.of(
            Scenario.EVERYTHING
                .run("/invocation/max_rejected", "0.01")
                .run("/invocation/cut_answers", mode)
                .with(new Options(null, List.of(), new RunId("r")))
                .plan());
    List<Reject> rejects =
        LongStream.range(0, cut + others)
            .mapToObj(
                i -> new Reject(251 + i, null, "answer", i < cut ? "cut" : "refused", "why", 3))
            .toList();
    Recorded<RejectManifest> list =
        RejectManifest.FORMAT
            .record("rejects.json", new RejectManifest(KEY, rejects))
            .orElseThrow();

    assertThat(errors(plan, chain(plan, list, cut + others)))
        .isEqualTo(wins ? List.of() : List.of(Code.REJECT_ALLOWANCE));
  }

  @Test
  void rejectsAreRecordsOfTheShardAndOfThisAttempt() {
    assertThat(errors(PLAN, chain(PLAN, list(KEY, 250, 502), 2)))
        .containsExactly(Code.REJECT_LIST, Code.REJECT_LIST);
    AttemptKey other = new AttemptKey(KEY.runId(), KEY.shardId(), AttemptId.of(2));
    assertThat(errors(PLAN, chain(PLAN, list(other, 251), 1))).containsExactly(Code.SAME_ATTEMPT);
  }

  @Test
  void noRecordIsRejectedTwice() {
    assertThat(Scenario.errors(record(KEY, 300, 300))).containsExactly(Code.REJECT_LIST);
    assertThat(Scenario.errors(record(KEY, 300, 301, 299))).containsExactly(Code.REJECT_LIST);
  }

  @Test
  void theListIsTheOneThatTheCandidateCites() {
    Chain sound = chain(PLAN, list(KEY, 251), 1);
    assertThat(errors(PLAN, with(sound, list(KEY, 252)))).containsExactly(Code.REJECT_LIST);
    assertThat(errors(PLAN, chain(PLAN, list(KEY, 251), 2))).containsExactly(Code.REJECT_LIST);
    assertThat(WinnerJoin.join(PLAN, with(sound, null)).diagnostics())
        .singleElement()
        .extracting(Diagnostic::message)
        .asString()
        .contains("no list is given");
    assertThat(
            WinnerJoin.join(StateFixture.PLAN, with(StateFixture.HEALTHY.chain(), list(KEY, 251)))
                .diagnostics())
        .singleElement()
        .extracting(Diagnostic::message)
        .asString()
        .contains("is absent");
  }

  @Test
  void theAuditsRulesAreTheSame() {
    Disagreements found = new Disagreements();
    new JoinRules(PLAN, found).rejects(chain(PLAN, list(KEY, 251), 1).candidate(), list(KEY, 252));
    assertThat(found.diagnostics()).extracting(Diagnostic::code).containsExactly(Code.REJECT_LIST);
  }

  @Test
  void completeMeansThatRowsAndRejectsAddUp() {
    StateFixture fixture = fixture(PLAN, list(KEY, 251), 1);
    assertThat(
            Scenario.errors(
                CandidateOutputManifest.FORMAT.read(
                    fixture.with("/candidate/rejects/count", Node.of(2)).source("candidate"))))
        .containsExactly(Code.CANDIDATE_OUTCOME);
    assertThat(
            Scenario.errors(
                ClientResult.FORMAT.read(
                    fixture.with("/result/rejected_records", Node.of(2)).source("result"))))
        .containsExactly(Code.RESULT_OUTCOME);
    StateFixture disagreeing =
        fixture
            .with("/result/rejected_records", Node.of(2))
            .with("/result/actual_records", Node.of(249));
    assertThat(errors(PLAN, with(disagreeing.chain(), list(KEY, 251))))
        .containsExactly(Code.ACTUAL_COUNT, Code.ACTUAL_COUNT);
  }

  @Test
  void aMergedDatasetListsItsRejectsAfterItsParts() {
    CollectionResult plain =
        StateFixture.HEALTHY.read("merge_result", CollectionResult.FORMAT).value();
    DataFile rejected = new DataFile(new RelativePath("rejected.jsonl"), StateFixture.DATA, 10, 1);
    CollectionResult written =
        CollectionResult.FORMAT
            .record(
                "result",
                new CollectionResult(
                    plain.collectionId(),
                    plain.runId(),
                    plain.completedAt(),
                    plain.collectionPlanSha256(),
                    plain.actualRecords(),
                    plain.files(),
                    rejected,
                    null,
                    null,
                    null))
            .orElseThrow()
            .value();
    assertThat(plain.allFiles()).isEqualTo(plain.dataFiles());
    assertThat(written.allFiles()).startsWith(plain.dataFiles().getFirst()).endsWith(rejected);
  }

  @ParameterizedTest
  @CsvSource({"0.1, 10, 1", "0.1, 11, 2", "0.07, 100, 7", "0, 5, 0", "1, 5, 5", "0.0001, 1, 1"})
  void allowanceIsTheShareRoundedUp(String share, long records, long allowed) {
    assertThat(
            Scenario.EVERYTHING
                .run("/invocation/max_rejected", share)
                .plan()
                .allowedRejects(new RecordRange(0, records))
                .any())
        .isEqualTo(allowed);
  }

  private static List<Code> errors(StoredPlan plan, Chain chain) {
    return Scenario.errors(WinnerJoin.join(plan, chain));
  }

  private static Chain chain(StoredPlan plan, Recorded<RejectManifest> list, long count) {
    return with(fixture(plan, list, count).chain(), list);
  }

  private static Chain with(Chain chain, Recorded<RejectManifest> list) {
    return new Chain(
        chain.attempt(), chain.result(), chain.candidate(), chain.winner(), list, null, null);
  }

  private static StateFixture fixture(StoredPlan plan, Recorded<RejectManifest> list, long count) {
    return StateFixture.HEALTHY
        .with("/attempt/resolved_plan/sha256", Node.of(plan.digest().hex()))
        .with("/candidate/provenance_digest", Node.of(plan.digest().hex()))
        .with(
            "/candidate/rejects",
            Node.Mapping.EMPTY.with("count", Node.of(count)).with("sha256", list.digest().hex()))
        .with("/candidate/actual_records", Node.of(251 - count))
        .with("/candidate/files/1/record_count", Node.of(51 - count))
        .with("/result/actual_records", Node.of(251 - count))
        .with("/result/rejected_records", Node.of(count));
  }

  private static Recorded<RejectManifest> list(AttemptKey key, long... records) {
    return record(key, records).orElseThrow();
  }

  private static Result<Recorded<RejectManifest>> record(AttemptKey key, long... records) {
    return RejectManifest.FORMAT.record(
        "rejects.json",
        new RejectManifest(
            key,
            LongStream.of(records)
                .mapToObj(
                    record -> new Reject(record, record, "question", "refused", "too long", 4))
                .toList()));
  }
}
