package dev.plumbline.history;

import dev.plumbline.contracts.Timestamp;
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
public record History(ResolvedPlan plan, List<Stint> stints) {
  /** Attempts that failed for one cause. */
  public record Setback(String cause, List<Stint> stints) {}

  long allowedRejects(Stint stint) {
    return plan.invocation()
        .authored()
        .allowedRejects(plan.shards().get(stint.shard()).recordRange().length());
  }

  /**
   * The rows that each shard's last attempt had finished when it was cancelled, unless a retry
   * keeps them.
   */
  public long rowsLostByCancelling() {
    Map<Integer, Stint> last = new HashMap<>();
    stints.forEach(stint -> last.put(stint.shard(), stint));
    return plan.resumes()
        ? 0
        : last.values().stream()
            .filter(stint ->
                stint.failure() != null && stint.failure().cause() == Failure.Cause.CANCELLED)
            .flatMap(stint -> Stream.ofNullable(stint.progress()))
            .mapToLong(Progress::rows)
            .sum();
  }

  public double nodeHours() {
    return nodeHours(stints.stream().mapToDouble(this::held));
  }

  public double lostNodeHours() {
    return lostNodeHours(stints.stream().filter(Stint::hasFailed).toList());
  }

  /** Of these failed attempts. Where batches are kept, only the time after the last one is lost. */
  public double lostNodeHours(List<Stint> failed) {
    return nodeHours(
        failed.stream()
            .mapToDouble(stint ->
                plan.resumes() && stint.progress() != null && stint.progress().hasAdvanced()
                    ? Math.max(0, held(stint) - stint.startUpSeconds() - stint.progress().seconds())
                    : held(stint)));
  }

  /** A job that was declared dead long after it died cannot have outlived its limit. */
  private double held(Stint stint) {
    return Math.min((double) plan.submission().timeLimit().billedSeconds(), stint.seconds());
  }

  private double nodeHours(DoubleStream seconds) {
    return seconds.sum() * plan.nodeCount() / 3600;
  }

  public Optional<Timestamp> start() {
    return stints.stream().map(Stint::submitted).min(Comparator.comparing(Timestamp::instant));
  }

  public double seconds() {
    return start()
        .map(start ->
            stints.stream().mapToDouble(stint -> stint.ended().secondsSince(start)).max().orElse(0))
        .orElse(0.0);
  }

  /** The most frequent first. DDS's folders record no causes. */
  public List<Setback> setbacks() {
    return stints.stream()
        .filter(Stint::hasFailed)
        .collect(
            Collectors.groupingBy(
                stint ->
                    stint.failure() == null ? "not recorded" : Words.of(stint.failure().cause()),
                TreeMap::new,
                Collectors.toList()))
        .entrySet()
        .stream()
        .map(each -> new Setback(each.getKey(), each.getValue()))
        .sorted(Comparator.comparingInt(each -> -each.stints.size()))
        .toList();
  }

  /**
   * Rows a second of all jobs together, in so many equal parts of the run's time. Each attempt
   * counts at its mean rate.
   */
  public double[] throughput(int parts) {
    double[] rates = new double[parts];
    double width = Math.max(0.001, seconds()) / parts;
    Timestamp start = start().orElse(null);
    for (Stint stint : stints) {
      if (stint.progress() != null && start != null) {
        double from = stint.progress().startedAt().secondsSince(start);
        double to = from + stint.progress().seconds();
        for (int part = Math.max(0, (int) (from / width));
            part < parts && part * width < to;
            part++) {
          rates[part] +=
              stint.rowsPerSecond()
                  * (Math.min(to, (part + 1) * width) - Math.max(from, part * width))
                  / width;
        }
      }
    }
    return rates;
  }
}
