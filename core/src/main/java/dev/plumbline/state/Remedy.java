package dev.plumbline.state;

import dev.plumbline.diagnostics.Code;

/** What the user can do about each kind of damage. */
public final class Remedy {
  public static final String RESTORE =
      "restore the file from a copy; only the run itself may write it";

  /** The only reason for an unreadable file that says nothing about the file's content. */
  public static final String DENIED = "permission is denied";

  private Remedy() {}

  static String of(Code code, String message) {
    return message.endsWith(DENIED)
        ? "the file may be valid: run this as the run's owner, or ask for permission to read it"
        : of(code);
  }

  public static String of(Code code) {
    return switch (code) {
      case PLAN_REFERENCE, PROVENANCE ->
          "if every record has this error, restore the plan's file; if only this one does, it belongs to another run";
      case RUN_ID, SAME_ATTEMPT, SHARD_ID, LAYOUT ->
          "put each file where the run wrote it, or restore it from a copy";
      case RESULT_COMPLETE, REQUESTED_COUNT, ACTUAL_COUNT, REJECT_ALLOWANCE ->
          "the shard does not have exactly the planned rows: do not merge it, and generate it again";
      case ATTEMPT_SUCCEEDED, WINNER_LATEST ->
          "only the latest attempt can win, once it has succeeded: do not merge this shard as it is";
      case FILE_DIGEST, FILE_ROWS, FILE_SCHEMA ->
          "restore the data file from a copy, or else generate the shard again";
      case CANDIDATE_DIGEST, JOURNAL, MERGE_INPUTS, REJECT_LIST ->
          "a record is changed or lost since it was written: restore it from a copy";
      case MERGE_OUTPUT ->
          "do not use the merged dataset: move the damaged files away, and `plumb merge` makes them again";
      case READINESS_INITIAL ->
          "this join takes the first snapshot, which later ones replace; `plumb verify` checks a later one";
      case SHARD_SET -> "give the record of every shard, in order";
      case UNAVAILABLE -> "try again when the file system is available";
      case WINNER_PENDING ->
          "the job stopped between its last two writes; if its files are valid, the winner can still be published";
      case FAILED_AFTER_COMMIT ->
          "its rows are not used, and the shard needs another attempt; data-designer-slurm would refuse to start one";
      case WINNER_JOB_FAILED ->
          "the rows are good, since the job failed after publishing them; data-designer-slurm would refuse to retry this run";
      case FILE_MODES ->
          "that is usual in a copy, but data-designer-slurm would not read it: `chmod -R go=` the folder, and copy without hard links";
      default -> RESTORE;
    };
  }
}
