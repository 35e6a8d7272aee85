package dev.plumbline.dispatch;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.journal.Failure;
import dev.plumbline.text.Words;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a shard starts no more records. A shard that can no longer be completed continues,
 * so that its rows can be saved, unless that would only waste requests.
 */
final class EarlyStop {
  private static final int FAILURE_MARGIN = 100;

  /**
   * Cuts are counted among this many records, chosen by number. The first to finish would be a
   * biased sample, since they have the shortest answers.
   */
  private static final int FIRST_RECORDS = 300;

  /** Extra cuts allowed in later shards. Otherwise one of many shards would stop by chance. */
  private static final int CUTS_BY_CHANCE = 20;

  private static final int FAILURES_BEFORE_SAMPLE = 8;
  private static final int LARGEST_SAMPLE = 200;
  private static final double RISK_OF_A_WRONG_STOP = 1e-4;

  private final Workload workload;
  private final Map<String, Set<Long>> cutByColumn = new HashMap<>();
  private @Nullable Set<Long> openSample;
  private @Nullable Failure reason;

  EarlyStop(Workload workload) {
    this.workload = workload;
  }

  Optional<Failure> reason() {
    return Optional.ofNullable(reason);
  }

  /** Asking again for so many cut answers would leave a dataset of short ones. */
  void cut(RecordFailure failure) {
    if (workload.retriesCutAnswers()
        && failure.record() < workload.records().startIndex() + FIRST_RECORDS) {
      Set<Long> records = cutByColumn.computeIfAbsent(failure.column(), _ -> new HashSet<>());
      records.add(failure.record());
      int margin = workload.records().startIndex() == 0 ? 0 : CUTS_BY_CHANCE;
      if (records.size() > FIRST_RECORDS / 10 + margin) {
        stop(
            Words.fill(
                "over a tenth of the first answers for `{}` were cut, so the other records were not tried: {}; or set `invocation.cut_answers`",
                failure.column(),
                failure.message()));
      }
    }
  }

  /**
   * If the first records all fail, the start of a sorted seed may be the cause. So records from all
   * over the shard are tried next. Returns how many, or 0 if it is not the time for that.
   */
  long sampleSize(long failed) {
    double allowedShare = (double) workload.allowance().any() / workload.records().length();
    double size =
        StrictMath.log(RISK_OF_A_WRONG_STOP) / StrictMath.log(Math.clamp(allowedShare, 0.5, 0.99));
    return openSample == null && failed >= FAILURES_BEFORE_SAMPLE
        ? Math.min(LARGEST_SAMPLE, Math.round(size))
        : 0;
  }

  void sample(List<Long> records) {
    openSample = new HashSet<>(records);
  }

  boolean awaitsSample() {
    return openSample != null && !openSample.isEmpty();
  }

  /** Ends the sample without stopping the shard, because a row was made or a worker was lost. */
  void dropSample() {
    if (openSample != null) {
      openSample.clear();
    }
  }

  /**
   * A record has used up its tries. It is one of {@code failed}, and the plan allows {@code
   * allowed}.
   */
  void gaveUp(long record, long failed, long allowed, long made) {
    EngineSettings settings = workload.settings();
    long settled = failed + made;
    boolean areTooMany =
        settings.disableEarlyShutdown()
            ? failed > allowed + FAILURE_MARGIN && failed > made
            : failed > allowed
                && settled >= settings.shutdownErrorWindow()
                && failed >= settings.shutdownErrorRate() * settled;
    if (openSample != null && openSample.remove(record) && openSample.isEmpty()) {
      stop("no record has passed, so the rest were not tried");
    } else if (areTooMany) {
      stop("so many have failed that the rest were not tried");
    }
  }

  private void stop(String why) {
    stop(Failure.of(Failure.Cause.ROWS, why));
  }

  void stop(Failure why) {
    reason = reason == null ? why : reason;
  }
}
