package dev.plumbline.joins;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RowSelection;
import dev.plumbline.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Checks that only the plan's {@code keep} has left records out. A complete candidate has a row for
 * each other record that it does not reject, so every record is accounted for exactly once.
 */
final class KeepRules {
  private KeepRules() {}

  static void shard(
      StoredPlan stored,
      Recorded<CandidateOutputManifest> candidate,
      @Nullable Recorded<LeftOut> list,
      List<Reject> rejects,
      Disagreements found) {
    LeftOut.Summary reference = candidate.value().leftOut();
    Disagreements.About record = found.about(candidate);
    boolean isExpected = !stored.plan().keep().keepsAll();
    if ((reference != null) != isExpected || (list != null) != isExpected) {
      record.report(
          Code.KEEP_ACCOUNT,
          "left_out",
          isExpected
              ? "and its list are needed, since the plan has `keep`"
              : "and its list must be absent, since the plan has no `keep`");
    }
    if (reference == null || list == null) {
      return;
    }
    LeftOut leftOut = list.value();
    record.hashes(
        Code.KEEP_ACCOUNT,
        "left_out/sha256",
        reference.sha256(),
        list.source().name(),
        list.digest());
    record.equal(
        Code.KEEP_ACCOUNT,
        "left_out/filtered",
        reference.filtered(),
        "the list",
        leftOut.filteredRecords());
    record.equal(
        Code.KEEP_ACCOUNT,
        "left_out/not_needed",
        reference.notNeeded(),
        "the list",
        Ranges.count(leftOut.notNeeded()));
    PlanRules.sameAttempt(stored, candidate.value().key(), leftOut.key(), found.about(list));
    stored
        .plan()
        .shard(candidate.value().key().shardId())
        .ifPresent(shard -> records(stored.plan(), shard, leftOut, rejects, found.about(list)));
  }

  private static void records(
      ResolvedPlan plan,
      PlannedShard shard,
      LeftOut leftOut,
      List<Reject> rejects,
      Disagreements.About list) {
    ShardAccount account = ShardAccount.of(shard, Ranges.of(rejects), leftOut);
    long needed = shard.recordRange().length() - Ranges.count(leftOut.notNeeded());
    if (Ranges.count(account.rows()) + leftOut.filteredRecords() + rejects.size() != needed) {
      list.report(
          Code.KEEP_ACCOUNT,
          "filtered",
          "has a record that is outside the shard, or is listed twice");
    }
    namesOnly(plan.keep().rules(), account.filtered(), "filtered", list);
    duplicates(plan, leftOut.duplicates(), account.rows(), list);
    if (leftOut.notNeeded().isEmpty()) {
      return;
    }
    if (!leftOut.notNeeded().equals(Ranges.after(plan.inOrder(shard.recordRange()), needed))) {
      list.report(Code.KEEP_ACCOUNT, "not_needed", "is not the end of the shard's records");
    }
    if (account.distinctRows() < plan.targetOf(shard).orElse(Long.MAX_VALUE)) {
      list.report(
          Code.KEEP_ACCOUNT,
          "not_needed",
          "has records, though the shard's {} reach no target of the plan",
          Words.count(account.distinctRows(), "row"));
    }
  }

  /** Each filtered record must have kept its values. */
  static void values(Recorded<LeftOut> list, AttachmentList attachments, Disagreements found) {
    Map<RelativePath, Long> rows = new HashMap<>();
    attachments.files().stream()
        .filter(file -> file.relativePath().text().startsWith(LeftOut.FOLDER))
        .forEach(file -> rows.put(file.relativePath(), file.recordCount()));
    List<LeftOut.Group> groups = list.value().groups();
    for (int i = 0; i < groups.size(); i++) {
      long records = Ranges.count(groups.get(i).records());
      found
          .about(list)
          .require(
              Objects.equals(rows.remove(groups.get(i).file()), records),
              Code.KEEP_ACCOUNT,
              "filtered/" + i + "/file",
              groups.get(i).file(),
              "an attachment of its own in `{}`, with {}",
              LeftOut.FOLDER,
              Words.count(records, "row"));
    }
  }

  /** {@code shards} are the winners of all the plan's shards. */
  static void selection(
      StoredPlan stored,
      List<ShardAccount> shards,
      Recorded<RowSelection> recorded,
      Disagreements found) {
    ResolvedPlan plan = stored.plan();
    RowSelection selection = recorded.value();
    Disagreements.About record = found.about(recorded);
    PlanRules.runId(stored, selection.runId(), record);
    List<RecordRange> rows = Ranges.unionOf(shards.stream().map(ShardAccount::rows));
    duplicates(plan, selection.duplicates(), rows, record);
    List<RecordRange> distinct = Ranges.minus(rows, selection.duplicates().records());
    if (!Ranges.common(
            distinct, Ranges.unionOf(shards.stream().map(each -> each.duplicates().records())))
        .isEmpty()) {
      record.report(
          Code.KEEP_ACCOUNT, "duplicates", "lacks a row that its shard lists as a duplicate");
    }
    List<RecordRange> last =
        Ranges.unionOf(
            shards.stream()
                .map(each -> each.shard().recordRange())
                .map(range ->
                    plan.lastOf(
                        range, distinct, Ranges.count(Ranges.within(selection.surplus(), range)))));
    if (!selection.surplus().equals(last)) {
      record.report(Code.KEEP_ACCOUNT, "surplus", "is not made of the last rows of shards");
    }
    long expected = requireNonNullElse(plan.keep().rows(), Ranges.count(distinct));
    long kept = Ranges.count(distinct) - Ranges.count(last);
    if (kept != expected) {
      record.report(
          Code.KEEP_ACCOUNT,
          "surplus",
          "leaves {}, but the plan asks for {}",
          Words.count(kept, "row"),
          expected);
    }
  }

  private static void duplicates(
      ResolvedPlan plan, Filtered duplicates, List<RecordRange> rows, Disagreements.About record) {
    namesOnly(plan.keep().uniqueRules(), duplicates, "duplicates", record);
    long listed = duplicates.counts().values().stream().mapToLong(Long::longValue).sum();
    if (listed != Ranges.count(Ranges.common(duplicates.records(), rows))) {
      record.report(
          Code.KEEP_ACCOUNT, "duplicates", "has a record that is no row, or is listed twice");
    }
  }

  private static void namesOnly(
      List<Keep.Rule> rules, Filtered filtered, String field, Disagreements.About record) {
    for (String name : filtered.byRule().keySet()) {
      if (rules.stream().noneMatch(rule -> rule.name().equals(name))) {
        record.report(
            Code.KEEP_ACCOUNT, field, "names `{}`, which is no such rule of the plan", name);
      }
    }
  }
}
