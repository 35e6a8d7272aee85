package dev.plumbline.audit;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.joins.JoinRules;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.Recorded;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Holds each merge to the winners that it read, and to the files that it wrote. */
record MergeAudit(Inspector inspector, JoinRules rules, RunAudit.Depth depth) {
  private static final String RESULT = "collection-result.json";
  private static final Pattern TABLE = Pattern.compile("[^._].*\\.(parquet|jsonl)");

  void inputs(Recorded<CollectionPlan> merge, List<ShardReport> shards) {
    List<CollectionPlan.Input> inputs = merge.value().plannedShards();
    Disagreements.About record = inspector.found().about(merge);
    record.sameSize(Code.MERGE_INPUTS, "planned_shards", inputs.size(), "the plan", shards.size());
    for (int i = 0; i < Math.min(inputs.size(), shards.size()); i++) {
      ShardReport shard = shards.get(i);
      ArtifactReference cited = inputs.get(i).winnerManifest();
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
          cited.path(),
          "the plan",
          rules.plan().folder().winner(shard.id));
      if (shard.winner != null) {
        record.hashes(
            Code.MERGE_INPUTS,
            at + "/winner_manifest/sha256",
            cited.sha256(),
            winner,
            shard.winner);
      } else if (!shard.winnerIsUnreadable) {
        record.report(
            Code.MERGE_INPUTS, at + "/winner_manifest", "cites `{}`, which is missing", winner);
      }
    }
  }

  /** Returns false if the dataset lies outside the run's folder, and so was not looked at. */
  boolean output(
      Recorded<CollectionStatus> status, ArtifactReference cited, @Nullable CollectionPlan plan) {
    if (plan != null) {
      inspector
          .found()
          .about(status)
          .equal(
              Code.MERGE_OUTPUT,
              "result/path",
              cited.path(),
              "the merge plan",
              plan.hostDestination().resolve(RESULT));
    }
    RunFolder run = rules.plan().folder();
    RelativePath file = run.relativize(cited.path()).orElse(null);
    if (file == null) {
      return false;
    }
    // Listing each folder on the way shows whether one of them is a link.
    String path = file.text();
    for (int end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
      RelativePath folder = new RelativePath(path.substring(0, end));
      if (inspector.view().list(folder) instanceof RunView.Unusable<List<String>> unusable) {
        inspector.report(
            Code.MERGE_OUTPUT, folder, "the folder cannot be read: {}", unusable.reason());
        return true;
      }
    }
    Inspector.Slot<CollectionResult> slot = inspector.optional(CollectionResult.FORMAT, file);
    Recorded<CollectionResult> result = slot.record();
    if (!slot.exists()) {
      inspector.report(Code.MERGE_OUTPUT, file, "the file is missing, though the merge succeeded");
    }
    if (result != null) {
      inspector
          .found()
          .about(status)
          .hashes(
              Code.MERGE_OUTPUT,
              "result/sha256",
              cited.sha256(),
              result.source().name(),
              result.digest());
      result(result, status.value(), plan);
      parts(result.value().dataFiles(), cited.path().parent().orElseThrow());
    }
    return true;
  }

  /**
   * A dataset in the usual folder that no merge has claimed, or not yet. People read it even so.
   */
  void unclaimed(Set<Identifier> knownMerges) {
    AbsolutePath folder = rules.plan().folder().mergeOutput();
    RelativePath file = rules.plan().folder().relativize(folder.resolve(RESULT)).orElseThrow();
    Recorded<CollectionResult> result = inspector.optional(CollectionResult.FORMAT, file).record();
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
      parts(result.value().dataFiles(), folder);
    }
  }

  private void result(
      Recorded<CollectionResult> recorded, CollectionStatus status, @Nullable CollectionPlan plan) {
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
    record.equal(
        Code.MERGE_OUTPUT,
        "actual_records",
        result.actualRecords(),
        "the plan",
        rules.plan().plan().invocation().authored().numRecords());
    if (plan != null) {
      record.sameSize(
          Code.MERGE_OUTPUT,
          "files",
          result.files().size(),
          "the merge plan",
          plan.numPartitions());
    }
  }

  private void parts(List<DataFile> parts, AbsolutePath folder) {
    // Readers take the whole folder, so a file too many is rows too many.
    Set<String> listed =
        parts.stream().map(part -> part.relativePath().text()).collect(Collectors.toSet());
    rules
        .plan()
        .folder()
        .relativize(folder)
        .ifPresent(path ->
            inspector.list(path, false).orElse(List.of()).stream()
                .filter(name -> TABLE.matcher(name).matches() && !listed.contains(name))
                .forEach(
                    name -> inspector.stray(path, name, "one of the files that the merge wrote")));
    if (depth == RunAudit.Depth.RECORDS) {
      return;
    }
    List<FileFacts> facts = inspector.inspect(rules.plan().folder(), folder, parts);
    for (int i = 0; i < parts.size(); i++) {
      rules.mergedFile(parts.get(i), facts.get(i));
    }
  }
}
