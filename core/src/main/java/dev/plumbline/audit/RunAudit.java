package dev.plumbline.audit;

import static java.util.Objects.requireNonNull;

import dev.plumbline.compiler.PlanReader;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.LazyList;
import dev.plumbline.document.Limits;
import dev.plumbline.joins.JoinRules;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.Job;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.Remedy;
import dev.plumbline.state.RetryPlan;
import dev.plumbline.state.RetryStatus;
import dev.plumbline.state.RunManifest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One audit of one run folder: {@link #start} it, {@link #audit} each of its {@link #shards} in any
 * order and on any thread, and {@link #finish}. An unfinished run is healthy.
 */
public final class RunAudit {
  /** How much to read. */
  public enum Depth {
    RECORDS,
    DATA
  }

  /** The maximum size of a user's file after it is normalized and its aliases are expanded. */
  private static final int MAX_INPUT_BYTES = 4 * Limits.EXPANDED_TEXT;

  private final Inspector inspector;
  private final Depth depth;
  private final @Nullable JoinRules rules;
  private final @Nullable RunManifest run;
  private final List<NumberedFolders.Entry<CollectionPlan, CollectionStatus>> merges;
  private final List<NumberedFolders.Entry<RetryPlan, RetryStatus>> retries;
  private final List<ShardId> shards;

  private RunAudit(RunView view, Depth depth) {
    this.inspector = new Inspector(view);
    this.depth = depth;
    Recorded<RunManifest> manifest =
        inspector.required(RunManifest.FORMAT, new RelativePath(RunFolder.RUN));
    StoredPlan plan = readPlan(inspector, manifest);
    this.rules = plan == null ? null : new JoinRules(plan, inspector.found());
    this.run = manifest == null ? null : manifest.value();
    if (rules != null) {
      wholeRun(inspector, rules, manifest);
    }
    // Merges and retries are read before the winners and attempts that they refer to, in case the
    // run is still in progress.
    this.merges = NumberedFolders.MERGES.read(inspector, rules);
    this.retries = NumberedFolders.RETRIES.read(inspector, rules);
    this.shards = listShards(inspector, plan);
  }

  public static RunAudit start(RunView view, Depth depth) {
    return new RunAudit(view, depth);
  }

  public List<ShardId> shards() {
    return shards;
  }

  public ShardReport audit(ShardId shard) {
    return new ShardAudit(inspector.view(), rules == null ? null : rules.plan(), shard, depth)
        .run(run);
  }

  /** {@code reports} are those of {@link #shards}, in that order. */
  public AuditReport finish(List<ShardReport> reports) {
    if (!reports.stream().map(report -> report.id).toList().equals(shards)) {
      throw new IllegalArgumentException(
          "every shard must be audited, and the reports must be in order");
    }
    if (rules != null && !shards.isEmpty()) {
      RetryAudit audit = new RetryAudit(inspector, rules.plan().plan(), reports);
      for (NumberedFolders.Entry<RetryPlan, RetryStatus> retry : retries) {
        if (retry.plan() != null) {
          audit.check(retry.plan(), retry.status());
        }
      }
    }
    List<AbsolutePath> outside =
        rules == null ? List.of() : auditMerges(new MergeAudit(inspector, rules, depth), reports);
    SharedFiles sharedFiles =
        reports.stream()
            .map(report -> report.sharedFiles)
            .reduce(inspector.sharedFiles(), SharedFiles::plus);
    if (sharedFiles.count() > 0) {
      inspector
          .found()
          .whole(
              Code.FILE_MODES,
              sharedFiles.first(),
              "this is open to other users or has a second hard link{}",
              sharedFiles.count() == 1 ? "" : ", like " + (sharedFiles.count() - 1) + " more");
    }

    List<AuditReport.Part> parts =
        new ArrayList<>(List.of(new AuditReport.Part(null, inspector.found().diagnostics())));
    Map<Job, RelativePath> jobs = new HashMap<>();
    int winners = 0;
    for (ShardReport report : reports) {
      AuditReport.Part part = new AuditReport.Part(report.id, withRepeatedJobs(report, jobs));
      winners += report.winner != null && rules != null && !part.isDamaged() ? 1 : 0;
      parts.add(part);
    }
    parts.removeIf(part -> part.diagnostics().isEmpty());
    boolean merged =
        merges.stream()
            .anyMatch(merge -> merge.status() != null && merge.status().value().result() != null);
    int count = rules == null ? shards.size() : rules.plan().plan().shards().size();
    return new AuditReport(
        rules == null ? null : rules.plan().plan().runId(),
        count,
        winners,
        merged,
        List.copyOf(parts),
        outside);
  }

  private static @Nullable StoredPlan readPlan(
      Inspector inspector, @Nullable Recorded<RunManifest> run) {
    Source file = inspector.plan(new RelativePath(RunFolder.PLAN)).orElse(null);
    if (file == null) {
      return null;
    }
    Result<StoredPlan> plan = PlanReader.read(file);
    // Replace the reader's advice, which is meant for a plan that has not been run.
    inspector
        .found()
        .addAll(
            plan.diagnostics().stream()
                .map(each ->
                    new Diagnostic(
                        each.code(),
                        each.message(),
                        each.location(),
                        Remedy.RESTORE,
                        each.related()))
                .toList());
    if (plan.value().isEmpty() && run != null) {
      inspector
          .found()
          .about(run)
          .hashes(
              Code.PLAN_REFERENCE,
              "resolved_plan/sha256",
              run.value().resolvedPlan().sha256(),
              RunFolder.PLAN,
              Sha256.of(file.bytes()));
    }
    return plan.value().orElse(null);
  }

  private static void wholeRun(
      Inspector inspector, JoinRules rules, @Nullable Recorded<RunManifest> run) {
    if (run != null) {
      rules.run(run);
    }
    ResolvedPlan plan = rules.plan().plan();
    inspector.input(rules.plan(), plan.authoredConfig(), MAX_INPUT_BYTES);
    inspector.input(rules.plan(), plan.client().dependencyLock(), MAX_INPUT_BYTES);
    inspector.input(rules.plan(), plan.builder().source(), MAX_INPUT_BYTES);
    plan.builder()
        .code(plan.folder())
        .forEach(module -> inspector.input(rules.plan(), module, MAX_INPUT_BYTES));
  }

  /** The plan's shards; without a plan, those that have a folder. */
  private static List<ShardId> listShards(Inspector inspector, @Nullable StoredPlan plan) {
    RelativePath folder = new RelativePath(RunFolder.SHARDS);
    Optional<List<String>> names = inspector.list(folder, true);
    int count = plan == null ? Integer.MAX_VALUE : plan.plan().shards().size();
    List<ShardId> present = new ArrayList<>();
    for (String name : names.orElse(List.of())) {
      if (ShardId.indexOf(name).orElse(count) < count) {
        present.add(new ShardId(name));
      } else {
        inspector.stray(folder, name, "the folder of a planned shard");
      }
    }
    return plan == null || names.isEmpty() ? present : new LazyList<>(count, ShardId::of);
  }

  private List<AbsolutePath> auditMerges(MergeAudit audit, List<ShardReport> reports) {
    List<AbsolutePath> outside = new ArrayList<>();
    AbsolutePath usual = audit.rules().plan().folder().mergeOutput();
    List<CollectionStatus> statuses =
        merges.stream()
            .flatMap(merge -> Stream.ofNullable(merge.status()))
            .map(Recorded::value)
            .toList();
    if (statuses.stream()
        .noneMatch(status -> status.result() != null && status.result().path().isBelow(usual))) {
      audit.unclaimed(statuses.stream().map(CollectionStatus::id).collect(Collectors.toSet()));
    }
    // A dataset that was lost has been merged again, and only the last merge describes it.
    Map<AbsolutePath, Identifier> lastMerges = new HashMap<>();
    statuses.stream()
        .filter(status -> status.result() != null)
        .forEach(status -> lastMerges.put(requireNonNull(status.result()).path(), status.id()));
    for (NumberedFolders.Entry<CollectionPlan, CollectionStatus> merge : merges) {
      Recorded<CollectionPlan> plan = merge.plan();
      Recorded<CollectionStatus> status = merge.status();
      if (plan != null && !reports.isEmpty()) {
        audit.inputs(plan, reports);
      }
      ArtifactReference result = status == null ? null : status.value().result();
      if (status != null
          && result != null
          && status.value().id().equals(lastMerges.get(result.path()))
          && !audit.output(status, result, plan == null ? null : plan.value(), reports)) {
        outside.add(result.path().parent().orElse(result.path()));
      }
    }
    return List.copyOf(outside);
  }

  /**
   * Records are not kept in memory for this check. Errors are rare, so the record with the error is
   * read again.
   */
  private List<Diagnostic> withRepeatedJobs(ShardReport report, Map<Job, RelativePath> jobs) {
    List<Diagnostic> all = new ArrayList<>(report.diagnostics);
    for (ShardReport.JobUse use : report.jobs) {
      RelativePath first = jobs.putIfAbsent(use.job(), use.file());
      if (first != null) {
        Inspector again = new Inspector(inspector.view());
        Recorded<AttemptManifest> attempt = again.required(AttemptManifest.FORMAT, use.file());
        if (attempt != null) {
          again
              .found()
              .about(attempt)
              .report(
                  Code.JOB_UNIQUE,
                  "scheduler",
                  "is {}, which is also the job of `{}`",
                  use.job(),
                  inspector.view().name(first));
        }
        all.addAll(again.found().diagnostics());
      }
    }
    return List.copyOf(all);
  }
}
