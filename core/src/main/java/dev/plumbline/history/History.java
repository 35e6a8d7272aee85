package dev.plumbline.history;

import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All attempts of a run, by shard and then by ordinal. */
public record History(ResolvedPlan plan, List<Stint> stints) {
  /** Attempts that failed for one cause. */
  public record Setback(String cause, List<Stint> stints) {}

  public double nodeHours() {
    return nodeHoursOf(stints.stream());
  }

  /** Of failed attempts, unless their rows are kept for the next. */
  public double lostNodeHours() {
    boolean resumes = plan.invocation().authored().resume() != ResumeMode.NEVER;
    return nodeHoursOf(
        stints.stream()
            .filter(stint ->
                stint.hasFailed()
                    && !(resumes && stint.progress() != null && stint.progress().hasAdvanced())));
  }

  public double nodeHoursOf(Stream<Stint> some) {
    // A job that was declared dead long after it died cannot have outlived its limit.
    double limit = (double) plan.submission().timeLimit().billedSeconds();
    return some.mapToDouble(stint -> Math.min(limit, stint.seconds())).sum()
        * plan.nodeCount()
        / 3600;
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
