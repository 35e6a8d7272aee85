package dev.plumbline.contracts;

import java.util.Optional;

/** The paths inside one run's folder. */
public record RunFolder(AbsolutePath root) {
  /** The file whose presence makes a run exist. */
  public static final String RUN = "run.json";

  public static final String PLAN = "resolved-plan.json";
  public static final String SHARDS = "shards";
  public static final String SHARD = "shard.json";
  public static final String INPUT_PARTITION = "input-partition.json";
  public static final String ATTEMPTS = "attempts";
  public static final String ATTEMPT = "attempt.json";
  public static final String READINESS = "readiness.json";
  public static final String OBSERVATION = "scheduler.json";
  public static final String CLIENT_RESULT = "client-result.json";
  public static final String WINNER = "winner.json";
  public static final String VERDICT = "verdict.json";
  public static final String CANDIDATE = "output-manifest.json";

  public static final String WORK = "work";
  public static final String JOURNAL = "journal";
  public static final String MERGES = "collections";
  public static final String LOGS = "logs";
  public static final String JOB_SCRIPT = "job.sh";
  public static final String WATCHER_SCRIPT = "watcher.sh";
  private static final String DATASET = "dataset";

  /** A shard's folder, relative to the run's folder. */
  public static RelativePath of(ShardId shard) {
    return new RelativePath(SHARDS + "/" + shard.text());
  }

  /** An attempt's folder, relative to the run's folder. */
  public static RelativePath of(ShardId shard, long ordinal) {
    return of(shard).resolve(ATTEMPTS + "/" + AttemptId.of(ordinal));
  }

  public AbsolutePath resolve(RelativePath path) {
    return root.resolve(path.text());
  }

  public AbsolutePath plan() {
    return root.resolve(PLAN);
  }

  public AbsolutePath authoredConfig() {
    return root.resolve("authored-config.json");
  }

  public AbsolutePath builderConfig() {
    return root.resolve("builder-config.json");
  }

  public AbsolutePath dependencyLock() {
    return root.resolve("dependency-lock.json");
  }

  public AbsolutePath input(String name) {
    return root.resolve("inputs/" + name);
  }

  public AbsolutePath wheel(String name) {
    return root.resolve("dependencies/" + name);
  }

  public AbsolutePath mergeOutput() {
    return root.resolve("merge-output");
  }

  public ResumeWorkspace resumeWorkspace(ShardId shard) {
    return new ResumeWorkspace(inShard(shard, DATASET));
  }

  public AbsolutePath inputPartition(ShardId shard) {
    return inShard(shard, INPUT_PARTITION);
  }

  public AbsolutePath winner(ShardId shard) {
    return inShard(shard, WINNER);
  }

  public AbsolutePath candidate(ShardId shard, AttemptId attempt) {
    return inAttempt(shard, attempt, CANDIDATE);
  }

  /** Where an attempt's rows are: with the shard if it resumed, and else in its own folder. */
  public AbsolutePath dataset(ShardId shard, AttemptId attempt, boolean resumed) {
    return resumed ? resumeWorkspace(shard).path() : inAttempt(shard, attempt, DATASET);
  }

  /** A path relative to this folder, or empty if the path is not below this folder. */
  public Optional<RelativePath> relativize(AbsolutePath path) {
    return path.isBelow(root)
        ? Optional.of(new RelativePath(path.text().substring(root.text().length() + 1)))
        : Optional.empty();
  }

  private AbsolutePath inAttempt(ShardId shard, AttemptId attempt, String name) {
    return inShard(shard, ATTEMPTS + "/" + attempt.text() + "/" + name);
  }

  private AbsolutePath inShard(ShardId shard, String name) {
    return new AbsolutePath(root.text() + "/" + SHARDS + "/" + shard.text() + "/" + name);
  }
}
