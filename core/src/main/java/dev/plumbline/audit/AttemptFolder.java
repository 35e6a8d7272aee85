package dev.plumbline.audit;

import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.state.SchedulerObservation;
import dev.plumbline.state.Transitions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The records of one attempt that are valid on their own.
 *
 * @param attempt the verdict, if there is one, or else the attempt's own record
 * @param file where that record is
 * @param isStarted whether the folder has either of these records, valid or not
 */
record AttemptFolder(
    int ordinal,
    RelativePath file,
    boolean isStarted,
    @Nullable Recorded<AttemptManifest> attempt,
    @Nullable Recorded<AttemptReadiness> readiness,
    @Nullable Recorded<SchedulerObservation> observation,
    @Nullable Recorded<ClientResult> result,
    @Nullable Recorded<CandidateOutputManifest> candidate,
    @Nullable Recorded<RejectManifest> rejects,
    @Nullable Recorded<LeftOut> leftOut) {

  private static final String VERDICT = RunFolder.VERDICT;

  /**
   * A shard's attempts, oldest first. {@code winning} is the attempt that the shard's winner names.
   */
  static List<AttemptFolder> readAll(
      Inspector inspector, ShardId shard, @Nullable AttemptId winning) {
    RelativePath parent = RunFolder.of(shard).resolve(RunFolder.ATTEMPTS);
    List<Integer> ordinals = new ArrayList<>();
    for (String name : inspector.list(parent, true).orElse(List.of())) {
      int ordinal = AttemptId.ordinalOf(name).orElse(0);
      if (ordinal > 0) {
        ordinals.add(ordinal);
      } else {
        inspector.stray(parent, name, "the folder of an attempt");
      }
    }
    Collections.sort(ordinals);
    List<AttemptFolder> attempts = new ArrayList<>();
    for (int ordinal : ordinals) {
      AttemptFolder attempt =
          read(inspector, parent, shard, ordinal, ordinal == ordinals.getLast(), winning);
      int next = attempts.isEmpty() ? 1 : attempts.getLast().ordinal() + 1;
      if (attempt.isStarted()) {
        attempts.add(attempt);
      } else if (ordinal != next) {
        inspector.report(
            Code.ATTEMPT_SEQUENCE,
            parent.resolve(AttemptId.of(ordinal).text()),
            "the folder is empty, and the next attempt would be {}",
            AttemptId.of(next));
      }
    }
    return attempts;
  }

  /** {@code isLast} folders may be empty: a retry makes the folder before it writes the attempt. */
  private static AttemptFolder read(
      Inspector inspector,
      RelativePath attempts,
      ShardId shard,
      int ordinal,
      boolean isLast,
      @Nullable AttemptId winning) {
    AttemptId id = AttemptId.of(ordinal);
    RelativePath folder = attempts.resolve(id.text());
    Optional<List<String>> names = inspector.list(folder, true);
    Reader reader = new Reader(inspector, folder, names.orElse(List.of()), shard, id);
    boolean isStarted = names.isEmpty() || !names.get().isEmpty() || !isLast;
    if (isStarted && names.isPresent() && !reader.has(RunFolder.ATTEMPT)) {
      inspector.report(
          Code.ATTEMPT_SEQUENCE,
          folder.resolve(RunFolder.ATTEMPT),
          "the file is missing, though {}",
          isLast ? "its folder has others" : "a later attempt follows");
    }

    Recorded<AttemptManifest> own =
        reader.record(AttemptManifest.FORMAT, RunFolder.ATTEMPT, false, AttemptManifest::key);
    Recorded<AttemptManifest> verdict =
        reader.record(AttemptManifest.FORMAT, VERDICT, false, AttemptManifest::key);
    if (verdict != null) {
      inspector
          .found()
          .addAll(Transitions.ofVerdict(own == null ? verdict.value() : own.value(), verdict));
    }
    Recorded<AttemptManifest> attempt = reader.has(VERDICT) ? verdict : own;
    boolean isCommitted =
        attempt != null
            ? attempt.value().candidateOutput() != null
            : names.isPresent() && id.equals(winning);
    Recorded<CandidateOutputManifest> candidate =
        reader.record(
            CandidateOutputManifest.FORMAT,
            RunFolder.CANDIDATE,
            isCommitted,
            CandidateOutputManifest::key);
    return new AttemptFolder(
        ordinal,
        folder.resolve(reader.has(VERDICT) ? VERDICT : RunFolder.ATTEMPT),
        isStarted,
        attempt,
        reader.record(AttemptReadiness.FORMAT, RunFolder.READINESS, false, AttemptReadiness::key),
        reader.has(RunFolder.OBSERVATION)
            ? inspector.required(SchedulerObservation.FORMAT, folder.resolve(RunFolder.OBSERVATION))
            : null,
        reader.record(ClientResult.FORMAT, RunFolder.CLIENT_RESULT, isCommitted, ClientResult::key),
        candidate,
        candidate == null || candidate.value().rejects() == null
            ? null
            : inspector.required(
                RejectManifest.FORMAT, folder.resolve(RejectManifest.FILE), Limits.PLAN.bytes()),
        candidate == null ? null : leftOut(inspector, folder, candidate.value()));
  }

  static @Nullable Recorded<LeftOut> leftOut(
      Inspector inspector, RelativePath folder, CandidateOutputManifest candidate) {
    return candidate.leftOut() == null
        ? null
        : inspector.required(LeftOut.FORMAT, folder.resolve(LeftOut.FILE), Limits.PLAN.bytes());
  }

  /** Whether each list that the candidate refers to could be read. */
  boolean hasLists() {
    return candidate != null
        && (rejects != null || candidate.value().rejects() == null)
        && (leftOut != null || candidate.value().leftOut() == null);
  }

  List<Reject> rejected() {
    return rejects == null ? List.of() : rejects.value().rejects();
  }

  private record Reader(
      Inspector inspector,
      RelativePath folder,
      List<String> names,
      ShardId shard,
      AttemptId attempt) {
    boolean has(String name) {
      return names.contains(name);
    }

    <T> @Nullable Recorded<T> record(
        RecordFormat<T> format, String name, boolean required, Function<T, AttemptKey> key) {
      Recorded<T> record =
          required || has(name) ? inspector.required(format, folder.resolve(name)) : null;
      if (record != null) {
        inspector.inFolder(record, "shard_id", key.apply(record.value()).shardId(), shard);
        inspector.inFolder(record, "attempt_id", key.apply(record.value()).attemptId(), attempt);
      }
      return record;
    }
  }
}
