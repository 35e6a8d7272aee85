package dev.plumbline.joins;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.RejectAllowance;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks that each record of a shard is a row or a reject. A complete candidate has one row for
 * each record that it does not reject. So it is enough to check that the rejects are distinct
 * records of the shard, and that their number matches the candidate's count.
 */
final class RejectRules {
  private RejectRules() {}

  static void check(
      StoredPlan plan,
      Recorded<CandidateOutputManifest> recorded,
      @Nullable Recorded<RejectManifest> list,
      Disagreements found) {
    CandidateOutputManifest candidate = recorded.value();
    CandidateOutputManifest.Rejects reference = candidate.rejects();
    Disagreements.About record = found.about(recorded);
    RejectAllowance allowance =
        plan.plan()
            .allowedRejects(
                plan.plan()
                    .shard(candidate.key().shardId())
                    .map(PlannedShard::recordRange)
                    .orElse(new RecordRange(0, candidate.requestedRecords())),
                candidate.leftOut() == null ? 0 : candidate.leftOut().notNeeded());
    long allowed =
        list == null
            ? allowance.most()
            : allowance.with(list.value().rejects().stream().filter(Reject::isCut).count());
    record.require(
        candidate.rejectedRecords() <= allowed,
        Code.REJECT_ALLOWANCE,
        "rejects/count",
        candidate.rejectedRecords(),
        "at most the {} that the plan allows",
        allowed);
    if (reference == null || list == null) {
      if (reference != null || list != null) {
        record.report(
            Code.REJECT_LIST,
            "rejects",
            reference == null
                ? "is absent, but a list of rejects is given"
                : "refers to a list of rejects, but no list is given");
      }
      return;
    }
    List<Reject> rejects = list.value().rejects();
    record.hashes(
        Code.REJECT_LIST,
        "rejects/sha256",
        reference.sha256(),
        list.source().name(),
        list.digest());
    record.equal(
        Code.REJECT_LIST, "rejects/count", reference.count(), "the list", (long) rejects.size());
    PlanRules.sameAttempt(plan, candidate.key(), list.value().key(), found.about(list));
    plan.plan()
        .shard(candidate.key().shardId())
        .ifPresent(shard -> inRange(shard.recordRange(), rejects, found.about(list)));
  }

  private static void inRange(RecordRange range, List<Reject> rejects, Disagreements.About list) {
    for (int i = 0; i < rejects.size(); i++) {
      long record = rejects.get(i).record();
      list.require(
          record >= range.startIndex() && record < range.endIndexExclusive(),
          Code.REJECT_LIST,
          "rejects/" + i + "/record",
          record,
          "one of the shard's records, {}",
          range);
    }
  }
}
