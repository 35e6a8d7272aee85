package dev.plumbline.audit;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;
import dev.plumbline.joins.JoinRules;
import dev.plumbline.joins.ShardAccount;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.Job;
import dev.plumbline.state.ReadinessState;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RunManifest;
import dev.plumbline.state.SchedulerObservation;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Audits one shard's folder. Without a readable plan, it still checks the records against each
 * other.
 */
final class ShardAudit {
  private final Inspector inspector;
  private final Disagreements found;
  private final @Nullable JoinRules rules;
  private final ShardId id;
  private final RelativePath folder;
  private final RunAudit.Depth depth;

  ShardAudit(RunView view, @Nullable StoredPlan plan, ShardId id, RunAudit.Depth depth) {
    this.inspector = new Inspector(view);
    this.found = inspector.found();
    this.rules = plan == null ? null : new JoinRules(plan, found);
    this.id = id;
    this.folder = new RelativePath(RunFolder.SHARDS).resolve(id.text());
    this.depth = depth;
  }

  ShardReport run(@Nullable RunManifest run) {
    if (inspector.list(folder, true).isEmpty()) {
      return new ShardReport(
          id,
          found.diagnostics(),
          inspector.sharedFiles(),
          true,
          null,
          null,
          null,
          List.of(),
          Long.MAX_VALUE);
    }
    // Read in the opposite order to the writes, so that a run in progress never looks inconsistent.
    Inspector.Slot<ShardWinner> claim =
        inspector.optional(ShardWinner.FORMAT, folder.resolve(RunFolder.WINNER));
    Recorded<ShardWinner> winner = claim.record();
    List<AttemptFolder> attempts =
        AttemptFolder.readAll(
            inspector, id, winner == null ? null : winner.value().key().attemptId());
    ShardManifest shard = manifest(run);
    AttemptFolder won = winner == null ? null : wonBy(winner, attempts);
    for (AttemptFolder attempt : attempts) {
      attempt(attempt, won != null && won.ordinal() == attempt.ordinal() ? winner : null);
      reportUnfinishedSteps(
          attempt, claim.exists(), attempt.ordinal() == attempts.getLast().ordinal());
    }
    // An unreadable attempt would look like a gap, so in that case check the folder names instead.
    if (attempts.stream().allMatch(each -> each.attempt() != null)) {
      JoinRules.sequence(
          shard, attempts.stream().map(each -> requireNonNull(each.attempt())).toList(), found);
    } else {
      gaps(attempts);
    }
    return new ShardReport(
        id,
        found.diagnostics(),
        inspector.sharedFiles(),
        claim.exists() && winner == null,
        winner == null ? null : winner.digest(),
        won == null || won.candidate() == null ? null : won.candidate().value().rejectedRecords(),
        won == null ? null : account(won),
        jobs(attempts),
        attempts.isEmpty() ? 0 : attempts.getLast().ordinal());
  }

  private @Nullable ShardAccount account(AttemptFolder won) {
    return rules == null || won.leftOut() == null || !won.hasLists()
        ? null
        : ShardAccount.of(
            rules.plan().plan().shard(id).orElseThrow(),
            Ranges.of(won.rejected()),
            won.leftOut().value());
  }

  private void gaps(List<AttemptFolder> attempts) {
    long next = 1;
    for (AttemptFolder attempt : attempts) {
      if (attempt.ordinal() != next) {
        inspector.report(
            Code.ATTEMPT_SEQUENCE,
            folder.resolve(RunFolder.ATTEMPTS + "/" + AttemptId.of(next)),
            "the folder is missing, though a later attempt follows");
      }
      next = attempt.ordinal() + 1L;
    }
  }

  private @Nullable ShardManifest manifest(@Nullable RunManifest run) {
    Recorded<ShardManifest> shard =
        inspector.required(ShardManifest.FORMAT, folder.resolve(RunFolder.SHARD));
    if (shard != null) {
      inspector.inFolder(shard, "shard_id", shard.value().shardId(), id);
    }
    if (rules != null) {
      PlannedShard planned = rules.plan().plan().shard(id).orElseThrow();
      inspector.input(rules.plan(), planned.inputPartition(), Limits.FILE.bytes());
      if (shard != null) {
        rules.shard(run, planned, shard);
      }
    }
    return shard == null ? null : shard.value();
  }

  private @Nullable AttemptFolder wonBy(
      Recorded<ShardWinner> winner, List<AttemptFolder> attempts) {
    AttemptKey key = winner.value().key();
    inspector.inFolder(winner, "shard_id", key.shardId(), id);
    int ordinal = AttemptId.ordinalOf(key.attemptId().text()).orElse(0);
    AttemptFolder named =
        attempts.stream().filter(each -> each.ordinal() == ordinal).findFirst().orElse(null);
    if (named == null) {
      found
          .about(winner)
          .report(
              Code.LAYOUT,
              "attempt_id",
              "is {}, but the shard has no such attempt",
              key.attemptId());
    } else {
      JoinRules.latest(attempts.getLast().ordinal(), winner, found);
    }
    return named;
  }

  /** {@code winner} is null unless the winner names this attempt. */
  private void attempt(AttemptFolder records, @Nullable Recorded<ShardWinner> winner) {
    Recorded<AttemptManifest> attempt = records.attempt();
    if (attempt != null) {
      observation(attempt.value(), records.observation(), winner != null);
    }
    if (winner != null && records.readiness() != null) {
      ReadinessState state = records.readiness().value().state();
      found
          .about(records.readiness())
          .require(
              state != ReadinessState.FAILED,
              Code.WINNER_READINESS,
              "state",
              state,
              "a different state, since this attempt won");
    }
    if (rules == null) {
      return;
    }
    if (attempt != null) {
      rules.attempt(attempt);
      if (records.readiness() != null) {
        rules.readiness(attempt.value(), records.readiness());
      }
      if (winner != null) {
        rules.claim(attempt, winner);
      }
      boolean isCommitted = winner != null || attempt.value().candidateOutput() != null;
      if (isCommitted && records.result() != null && records.candidate() != null) {
        rules.commit(attempt, records.result(), records.candidate(), winner);
        // A reject list that the candidate refers to but that cannot be read has been reported
        // already.
        if (records.rejects() != null) {
          rules.rejects(records.candidate(), records.rejects());
        }
        if (records.hasLists()) {
          rules.leftOut(records.candidate(), records.leftOut(), records.rejected());
        }
      } else {
        // A failed attempt's records may be partial, but must belong to this run.
        if (records.result() != null) {
          rules.runId(records.result(), records.result().value().key().runId());
        }
        if (records.candidate() != null) {
          rules.runId(records.candidate(), records.candidate().value().key().runId());
        }
      }
    }
    if (winner != null) {
      data(records);
    }
  }

  private void observation(
      AttemptManifest attempt, @Nullable Recorded<SchedulerObservation> recorded, boolean won) {
    if (recorded == null) {
      return;
    }
    SchedulerObservation seen = recorded.value();
    Disagreements.About record = found.about(recorded);
    record.equal(
        Code.OBSERVATION, "scheduler", seen.scheduler(), "the attempt", attempt.scheduler());
    record.notBefore(
        Code.OBSERVATION,
        "observed_at",
        seen.observedAt(),
        "the attempt was created",
        attempt.createdAt());
    if (won && seen.state().isFailure()) {
      record.report(
          Code.WINNER_JOB_FAILED, "state", "is {}, though this attempt won", seen.state());
    }
  }

  /** Reports the unfinished steps that a crash can leave behind. They do not count as damage. */
  private void reportUnfinishedSteps(AttemptFolder records, boolean shardIsWon, boolean isLast) {
    Recorded<AttemptManifest> recorded = records.attempt();
    if (recorded == null) {
      return;
    }
    AttemptManifest attempt = recorded.value();
    if (attempt.state() == AttemptManifest.State.SUCCEEDED && !shardIsWon) {
      // With a target, a result waits for the merge, and a top-up may supersede it.
      boolean mayWait = rules != null && rules.plan().plan().hasTarget();
      boolean isPartial =
          records.result() != null
              && records.result().value().outcome() != ClientResult.Outcome.COMPLETE;
      if (mayWait && !isPartial) {
        if (isLast) {
          data(records);
        }
      } else if (isLast && !isPartial) {
        found
            .about(recorded)
            .report(Code.WINNER_PENDING, "state", "is succeeded, but the shard has no winner yet");
        data(records);
      } else {
        found
            .about(recorded)
            .report(
                Code.FAILED_AFTER_COMMIT,
                "state",
                "is succeeded, but it cannot win: {}",
                isPartial ? "its result is not complete" : "a later attempt follows");
      }
    }
    if (attempt.state() == AttemptManifest.State.FAILED && attempt.candidateOutput() != null) {
      found
          .about(recorded)
          .report(Code.FAILED_AFTER_COMMIT, "state", "is failed, though it had committed a result");
    }
  }

  /** A dataset outside the run's folder is not checked; the join has already refused its path. */
  private void data(AttemptFolder records) {
    if (rules == null || records.candidate() == null || depth == RunAudit.Depth.RECORDS) {
      return;
    }
    CandidateOutputManifest candidate = records.candidate().value();
    RunFolder run = rules.plan().folder();
    if (run.relativize(candidate.datasetPath()).isPresent()) {
      Recorded<AttachmentList> list = inspector.attachments(candidate);
      Map<AbsolutePath, FileFacts> facts = inspector.facts(run, candidate, list);
      rules.candidateFiles(candidate, facts);
      if (list != null) {
        rules.attachments(records.candidate(), list, facts);
      }
      if (records.leftOut() != null && (list != null || candidate.attachmentsSha256() == null)) {
        rules.filteredValues(records.leftOut(), list == null ? AttachmentList.NONE : list.value());
      }
    }
  }

  private static List<ShardReport.JobUse> jobs(List<AttemptFolder> attempts) {
    List<ShardReport.JobUse> jobs = new ArrayList<>();
    for (AttemptFolder folder : attempts) {
      Job job = folder.attempt() == null ? null : folder.attempt().value().scheduler();
      if (job != null) {
        jobs.add(new ShardReport.JobUse(job, folder.file()));
      }
    }
    return jobs;
  }
}
