package dev.plumbline.history;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.text.Words;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** All attempts of a run, by shard and then by ordinal. */
public record History(ResolvedPlan plan, List<AttemptHistory> attemptHistories) {
  /** Attempts that failed for one cause. */
  public record Setback(String cause, List<AttemptHistory> attemptHistories) {}

  /** The most records that the attempt may reject, given those whose answers it has found cut. */
  long allowedRejects(AttemptHistory attempt) {
    Account account = attempt.account();
    return plan.allowedRejects(plan.shards().get(attempt.shard()).recordRange())
        .with(account == null ? 0 : account.cutRecords());
  }

  /**
   * The number of rows that each shard's last attempt had finished when it was cancelled, or 0 if a
   * retry would keep these rows.
   */
  public long rowsLostByCancelling() {
    return plan.resumes()
        ? 0
        : lastAttempts()
            .filter(attempt ->
                attempt.failure() != null && attempt.failure().cause() == Failure.Cause.CANCELLED)
            .flatMap(attempt -> Stream.ofNullable(attempt.progress()))
            .mapToLong(Progress::rows)
            .sum();
  }

  /** The records that have used up their tries in each shard's last attempt, if that has failed. */
  public long failedRecords() {
    return lastAttempts()
        .filter(AttemptHistory::hasFailed)
        .flatMap(attempt -> Stream.ofNullable(attempt.account()))
        .mapToLong(Account::exhausted)
        .sum();
  }

  private Stream<AttemptHistory> lastAttempts() {
    Map<Integer, AttemptHistory> last = new HashMap<>();
    attemptHistories.forEach(attempt -> last.put(attempt.shard(), attempt));
    return last.values().stream();
  }

  public double nodeHours() {
    return nodeHours(attemptHistories.stream().mapToDouble(this::allocatedSeconds));
  }

  public double lostNodeHours() {
    return lostNodeHours(attemptHistories.stream().filter(AttemptHistory::hasFailed).toList());
  }

  /**
   * The node-hours lost by these failed attempts. If batches are kept for a retry, only the time
   * after the last batch is lost.
   */
  public double lostNodeHours(List<AttemptHistory> failed) {
    return nodeHours(
        failed.stream()
            .mapToDouble(attempt ->
                plan.resumes() && attempt.progress() != null && attempt.progress().hasAdvanced()
                    ? Math.max(
                        0,
                        allocatedSeconds(attempt)
                            - attempt.startUpSeconds()
                            - attempt.progress().seconds())
                    : allocatedSeconds(attempt)));
  }

  /** Capped at the time limit, because a job may be declared dead long after it died. */
  double allocatedSeconds(AttemptHistory attempt) {
    return Math.min((double) plan.submission().timeLimit().billedSeconds(), attempt.seconds());
  }

  private double nodeHours(DoubleStream seconds) {
    return seconds.sum() * plan.nodeCount() / 3600;
  }

  public Optional<Timestamp> start() {
    return attemptHistories.stream()
        .map(AttemptHistory::submitted)
        .min(Comparator.comparing(Timestamp::instant));
  }

  public double seconds() {
    return start()
        .map(start ->
            attemptHistories.stream()
                .mapToDouble(attempt -> attempt.ended().secondsSince(start))
                .max()
                .orElse(0))
        .orElse(0.0);
  }

  /** Failed attempts grouped by cause, most frequent first. DDS's folders record no causes. */
  public List<Setback> setbacks() {
    return attemptHistories.stream()
        .filter(AttemptHistory::hasFailed)
        .collect(
            Collectors.groupingBy(
                attempt ->
                    attempt.failure() == null
                        ? "not recorded"
                        : Words.of(attempt.failure().cause()),
                TreeMap::new,
                Collectors.toList()))
        .entrySet()
        .stream()
        .map(each -> new Setback(each.getKey(), each.getValue()))
        .sorted(Comparator.comparingInt(each -> -each.attemptHistories.size()))
        .toList();
  }

  /**
   * The rows per second of all jobs together, in each of {@code parts} equal intervals of the run's
   * duration. Each attempt counts at its mean rate.
   */
  public double[] throughput(int parts) {
    double[] rates = new double[parts];
    double width = Math.max(0.001, seconds()) / parts;
    Timestamp start = start().orElse(null);
    for (AttemptHistory attempt : attemptHistories) {
      if (attempt.progress() != null && start != null) {
        double from = attempt.progress().startedAt().secondsSince(start);
        double to = from + attempt.progress().seconds();
        for (int part = Math.max(0, (int) (from / width));
            part < parts && part * width < to;
            part++) {
          rates[part] +=
              attempt.rowsPerSecond()
                  * (Math.min(to, (part + 1) * width) - Math.max(from, part * width))
                  / width;
        }
      }
    }
    return rates;
  }
}
