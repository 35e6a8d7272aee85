package dev.plumbline.audit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Tally;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;
import dev.plumbline.joins.JoinRules;
import dev.plumbline.joins.ShardAccount;
import dev.plumbline.plan.ResolvedOutput;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RowSelection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks each merge against the winners that it read and the files that it wrote. */
record MergeAudit(Inspector inspector, JoinRules rules, RunAudit.Depth depth) {
  private static final String RESULT = CollectionResult.FILE;
  private static final Pattern TABLE = Pattern.compile("[^._].*\\.(parquet|jsonl)");

  void inputs(Recorded<CollectionPlan> merge, List<ShardReport> shards) {
    List<CollectionPlan.Input> inputs = merge.value().plannedShards();
    Disagreements.About record = inspector.found().about(merge);
    record.sameSize(Code.MERGE_INPUTS, "planned_shards", inputs.size(), "the plan", shards.size());
    for (int i = 0; i < Math.min(inputs.size(), shards.size()); i++) {
      ShardReport shard = shards.get(i);
      ArtifactReference reference = inputs.get(i).winnerManifest();
      String at = "planned_shards/" + i;
      String winner =
          inspector
              .view()
              .name(new RelativePath(RunFolder.SHARDS + "/" + shard.id + "/" + RunFolder.WINNER));
      record.equal(
          Code.MERGE_INPUTS, at + "/shard_id", inputs.get(i).shardId(), "the plan", shard.id);
      record.equal(
          Code.MERGE_INPUTS,
          at + "/winner_manifest/path",
          reference.path(),
          "the plan",
          rules.plan().folder().winner(shard.id));
      if (shard.winner != null) {
        record.hashes(
            Code.MERGE_INPUTS,
            at + "/winner_manifest/sha256",
            reference.sha256(),
            winner,
            shard.winner);
      } else if (!shard.winnerIsUnreadable) {
        record.report(
            Code.MERGE_INPUTS, at + "/winner_manifest", "refers to `{}`, which is missing", winner);
      }
    }
  }

  /**
   * Returns false if the dataset was not checked, because it is outside the run's folder and the
   * audited folder is a copy.
   */
  boolean output(
      Recorded<CollectionStatus> status,
      ArtifactReference reference,
      @Nullable CollectionPlan plan,
      List<ShardReport> shards) {
    if (plan != null) {
      inspector
          .found()
          .about(status)
          .equal(
              Code.MERGE_OUTPUT,
              "result/path",
              reference.path(),
              "the merge plan",
              plan.hostDestination().resolve(RESULT));
    }
    RunView.Folder folder = reference.path().parent().flatMap(this::locate).orElse(null);
    if (folder == null) {
      return false;
    }
    Inspector dataset = new Inspector(folder.view(), inspector.found());
    // Listing each folder on the way shows whether one of them is a link.
    RelativePath file = folder.path().resolve(RESULT);
    String path = file.text();
    for (int end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
      RelativePath above = new RelativePath(path.substring(0, end));
      if (folder.view().list(above) instanceof RunView.Unusable<List<String>> unusable) {
        dataset.report(
            Code.MERGE_OUTPUT, above, "the folder cannot be read: {}", unusable.reason());
        return true;
      }
    }
    Inspector.Slot<CollectionResult> slot = dataset.optional(CollectionResult.FORMAT, file);
    Recorded<CollectionResult> result = slot.record();
    if (!slot.exists()) {
      dataset.report(Code.MERGE_OUTPUT, file, "the file is missing, though the merge succeeded");
    }
    if (result != null) {
      inspector
          .found()
          .about(status)
          .hashes(
              Code.MERGE_OUTPUT,
              "result/sha256",
              reference.sha256(),
              result.source().name(),
              result.digest());
      result(result, status.value(), plan, shards);
      files(result.value(), folder.path(), dataset);
    }
    return true;
  }

  private Optional<RunView.Folder> locate(AbsolutePath dataset) {
    RunFolder run = rules.plan().folder();
    return run.relativize(dataset)
        .map(path -> new RunView.Folder(inspector.view(), path))
        .or(() -> inspector.view().outside(run.root(), dataset));
  }

  /**
   * Checks a dataset in the default folder that no merge status refers to, or not yet. Users may
   * read that dataset anyway.
   */
  void unclaimed(Set<Identifier> knownMerges) {
    RunFolder run = rules.plan().folder();
    RelativePath folder = run.relativize(run.mergeOutput()).orElseThrow();
    Inspector dataset = new Inspector(inspector.view(), inspector.found());
    Recorded<CollectionResult> result =
        dataset.optional(CollectionResult.FORMAT, folder.resolve(RESULT)).record();
    if (result != null) {
      if (!knownMerges.contains(result.value().collectionId())) {
        inspector
            .found()
            .about(result)
            .report(
                Code.JOURNAL,
                "collection_id",
                "is {}, but the run has no status of that merge",
                result.value().collectionId());
      }
      files(result.value(), folder, dataset);
    }
  }

  private void result(
      Recorded<CollectionResult> recorded,
      CollectionStatus status,
      @Nullable CollectionPlan plan,
      List<ShardReport> shards) {
    CollectionResult result = recorded.value();
    Disagreements.About record = inspector.found().about(recorded);
    rules.runId(recorded, result.runId());
    record.equal(
        Code.MERGE_OUTPUT, "collection_id", result.collectionId(), "the merge status", status.id());
    record.equal(
        Code.MERGE_OUTPUT,
        "collection_plan_sha256",
        result.collectionPlanSha256(),
        "the merge status",
        status.plan().sha256());
    Tally tally = result.kept() == null ? null : result.kept().tally();
    long listed = result.rejected() == null ? 0 : result.rejected().recordCount();
    record.equal(
        Code.MERGE_OUTPUT,
        result.generatedRecords() == null ? "actual_records" : "generated_records",
        requireNonNullElse(result.generatedRecords(), result.actualRecords()),
        tally != null
            ? "the plan, less the records that have no row,"
            : listed == 0 ? "the plan" : "the plan, less the rejects,",
        rules.plan().plan().records().length()
            - listed
            - (tally == null ? 0 : tally.filteredRecords() + tally.notNeeded()));
    if (!shards.isEmpty() && shards.stream().allMatch(shard -> shard.rejected != null)) {
      record.equal(
          Code.MERGE_OUTPUT,
          "rejected/record_count",
          listed,
          "the sum of the winners",
          shards.stream().mapToLong(shard -> requireNonNull(shard.rejected)).sum());
    }
    selection(recorded, shards);
    ResolvedOutput output = rules.plan().plan().destination();
    if (output.shaping().changesRows() && result.actualRecords() > 0) {
      List<String> splits = output.shaping().splitNames();
      List<String> expected =
          (splits.isEmpty() ? List.of(CollectionResult.UNSPLIT) : splits)
              .stream()
                  .sorted()
                  .flatMap(split ->
                      Collections.nCopies(
                          (int) Math.min(output.partitions(), result.rowsOf(split)), split)
                          .stream())
                  .toList();
      if (!expected.equals(result.dataFiles().stream().map(CollectionResult::splitOf).toList())) {
        record.report(Code.MERGE_OUTPUT, "files", "are not those of the plan's splits");
      }
    } else if (plan != null) {
      record.sameSize(
          Code.MERGE_OUTPUT,
          "files",
          result.files().size(),
          "the merge plan",
          result.generatedRecords() == null
              ? plan.numPartitions()
              : Math.clamp(result.actualRecords(), 1, plan.numPartitions()));
    }
  }

  private void selection(Recorded<CollectionResult> result, List<ShardReport> shards) {
    CollectionResult.Kept kept = result.value().kept();
    Disagreements.About record = inspector.found().about(result);
    if ((kept == null) != rules.plan().plan().keep().keepsAll()) {
      record.report(Code.KEEP_ACCOUNT, "kept", "must be set if, and only if, the plan has `keep`");
    }
    Recorded<RowSelection> selection =
        kept == null
            ? null
            : inspector.required(
                RowSelection.FORMAT,
                RowSelection.fileOf(result.value().collectionId()),
                Limits.PLAN.bytes());
    if (kept == null || selection == null) {
      return;
    }
    record.hashes(
        Code.KEEP_ACCOUNT,
        "kept/selection_sha256",
        kept.selectionSha256(),
        selection.source().name(),
        selection.digest());
    List<ShardAccount> winners =
        shards.stream().flatMap(shard -> Stream.ofNullable(shard.account)).toList();
    if (winners.size() == rules.plan().plan().shards().size()) {
      rules.selection(winners, selection);
      if (!kept.tally().equals(ShardAccount.tally(winners, selection.value()))) {
        record.report(
            Code.KEEP_ACCOUNT, "kept/records", "is not the sum of the winners and the selection");
      }
    }
  }

  private void files(CollectionResult result, RelativePath folder, Inspector dataset) {
    List<DataFile> files = new ArrayList<>(result.allFiles());
    // Readers load the whole folder, so an extra file adds extra rows.
    Set<String> listed =
        files.stream().map(file -> folder + "/" + file.relativePath()).collect(Collectors.toSet());
    for (RelativePath each : List.of(folder, folder.resolve("data"))) {
      dataset.list(each, false).orElse(List.of()).stream()
          .filter(name -> TABLE.matcher(name).matches() && !listed.contains(each + "/" + name))
          .forEach(name -> dataset.stray(each, name, "one of the files that the merge wrote"));
    }
    if (depth == RunAudit.Depth.RECORDS) {
      return;
    }
    if (result.attachments() != null) {
      Recorded<AttachmentList> list =
          dataset
              .optional(
                  AttachmentList.FORMAT,
                  folder.resolve(result.attachments().relativePath().text()),
                  Limits.PLAN.bytes())
              .record();
      files.addAll(list == null ? List.of() : list.value().files());
    }
    List<FileFacts> facts = dataset.inspect(folder, files);
    for (int i = 0; i < files.size(); i++) {
      rules.mergedFile(files.get(i), facts.get(i));
    }
  }
}
