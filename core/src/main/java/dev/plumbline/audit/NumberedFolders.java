package dev.plumbline.audit;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Numbered;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;
import dev.plumbline.joins.JoinRules;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.JournalStatus;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RetryPlan;
import dev.plumbline.state.RetryStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The numbered folders of a run's retries or merges, each with a plan and a status. */
record NumberedFolders<P, S extends JournalStatus>(
    String folder,
    String kind,
    RecordFormat<P> planFormat,
    RecordFormat<S> statusFormat,
    Function<P, Header> header) {
  static final NumberedFolders<RetryPlan, RetryStatus> RETRIES =
      new NumberedFolders<>(
          "retries",
          "retry",
          RetryPlan.FORMAT,
          RetryStatus.FORMAT,
          plan -> new Header(plan.retryId(), plan.runId(), plan.resolvedPlan()));
  static final NumberedFolders<CollectionPlan, CollectionStatus> MERGES =
      new NumberedFolders<>(
          "collections",
          "collection",
          CollectionPlan.FORMAT,
          CollectionStatus.FORMAT,
          plan -> new Header(plan.collectionId(), plan.runId(), plan.resolvedPlan()));

  /** A plan has a line or a path for each shard, and no path is longer than 4096 bytes. */
  private static final long MAX_BYTES_PER_SHARD = 5000;

  /** The fields that retry plans and merge plans share. */
  record Header(Identifier id, RunId runId, ArtifactReference resolvedPlan) {}

  /** The records of one folder that are valid on their own. */
  record Entry<P, S>(@Nullable Recorded<P> plan, @Nullable Recorded<S> status) {}

  List<Entry<P, S>> read(Inspector inspector, @Nullable JoinRules rules) {
    RelativePath parent = new RelativePath(folder);
    Numbered ids = new Numbered(kind + "-", 4);
    List<Integer> numbers = new ArrayList<>();
    for (String name : inspector.list(parent, false).orElse(List.of())) {
      ids.numberOf(name)
          .ifPresentOrElse(
              numbers::add, () -> inspector.stray(parent, name, "the folder of a " + kind));
    }
    Collections.sort(numbers);
    List<Entry<P, S>> entries = new ArrayList<>();
    long next = 1;
    for (int number : numbers) {
      RelativePath path = parent.resolve(ids.of(number));
      if (number != next) {
        inspector.report(
            Code.JOURNAL,
            path,
            "this folder should be {}: they count from 1, without a gap",
            ids.of(next));
      }
      next = number + 1L;
      if (inspector.list(path, true).isPresent()) {
        entries.add(entry(inspector, rules, path, ids.of(number), number == numbers.getLast()));
      }
    }
    return entries;
  }

  /**
   * The last folder may have no status, if the process that created it stopped before submitting
   * anything.
   */
  private Entry<P, S> entry(
      Inspector inspector,
      @Nullable JoinRules rules,
      RelativePath path,
      String id,
      boolean isLast) {
    Inspector.Slot<S> status = inspector.optional(statusFormat, path.resolve("status.json"));
    long shards = rules == null ? 0 : rules.plan().plan().shards().size();
    Inspector.Slot<P> plan =
        inspector.optional(
            planFormat,
            path.resolve("plan.json"),
            Limits.FILE.bytes() + shards * MAX_BYTES_PER_SHARD);
    if (status.exists() ? !plan.exists() : !isLast) {
      inspector.report(
          Code.JOURNAL,
          path.resolve(status.exists() ? "plan.json" : "status.json"),
          "the file is missing");
    }
    Recorded<P> planned = plan.record();
    if (planned != null) {
      Header found = header.apply(planned.value());
      inspector.inFolder(planned, kind + "_id", found.id, id);
      if (rules != null) {
        rules.runId(planned, found.runId);
        inspector
            .found()
            .about(planned)
            .cites(
                Code.JOURNAL,
                "resolved_plan",
                found.resolvedPlan,
                "the plan",
                rules.plan().reference());
      }
    }
    Recorded<S> state = status.record();
    if (state != null) {
      Disagreements.About record = inspector.found().about(state);
      inspector.inFolder(state, kind + "_id", state.value().id(), id);
      if (planned != null) {
        record.hashes(
            Code.JOURNAL,
            kind + "_plan/sha256",
            state.value().plan().sha256(),
            planned.source().name(),
            planned.digest());
      }
      if (rules != null) {
        rules.runId(state, state.value().runId());
        record.equal(
            Code.JOURNAL,
            kind + "_plan/path",
            state.value().plan().path(),
            "its folder",
            rules.plan().folder().root().resolve(path + "/plan.json"));
      }
    }
    return new Entry<>(planned, state);
  }
}
