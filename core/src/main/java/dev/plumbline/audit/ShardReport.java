package dev.plumbline.audit;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.joins.ShardAccount;
import dev.plumbline.state.Job;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The findings of one shard's audit, and the few facts about the shard that the rest of the audit
 * needs.
 */
public final class ShardReport {
  final ShardId id;
  final List<Diagnostic> diagnostics;
  final SharedFiles sharedFiles;
  final boolean winnerIsUnreadable;
  final @Nullable Sha256 winner;

  /** The number of rejects of the shard's winner. Null if unknown. */
  final @Nullable Long rejected;

  /** That of the shard's winner, if it is known and the plan has {@code keep}. */
  final @Nullable ShardAccount account;

  final List<JobUse> jobs;

  /**
   * The highest ordinal that has a folder, or {@code Long.MAX_VALUE} if the shard cannot be read.
   */
  final long lastAttempt;

  public List<Diagnostic> diagnostics() {
    return diagnostics;
  }

  /** The record in {@code file} has this job. */
  record JobUse(Job job, RelativePath file) {}

  ShardReport(
      ShardId id,
      List<Diagnostic> diagnostics,
      SharedFiles sharedFiles,
      boolean winnerIsUnreadable,
      @Nullable Sha256 winner,
      @Nullable Long rejected,
      @Nullable ShardAccount account,
      List<JobUse> jobs,
      long lastAttempt) {
    this.id = id;
    this.diagnostics = diagnostics;
    this.sharedFiles = sharedFiles;
    this.winnerIsUnreadable = winnerIsUnreadable;
    this.winner = winner;
    this.rejected = rejected;
    this.account = account;
    this.jobs = jobs;
    this.lastAttempt = lastAttempt;
  }
}
