package dev.plumbline.benchmark;

import dev.plumbline.config.Benchmark;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.reconcile.RetryPolicy;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What each case of a benchmark would need for the target, and which are worth choosing. */
public record Analysis(Manifest manifest, List<Trial> trials) {
  /** How a case's run has fared. {@code last} is its latest attempt. */
  public record Trial(Manifest.Entry entry, Outcome outcome, @Nullable AttemptHistory last) {
    /** Empty if it kept rows of another attempt, or told of none. */
    public Optional<AttemptHistory> measured() {
      return Optional.ofNullable(last)
          .filter(_ -> outcome == Outcome.SUCCEEDED)
          .filter(attempt ->
              attempt.progress() != null
                  && attempt.progress().kept() == 0
                  && attempt.progress().hasAdvanced());
    }
  }

  /** Of a case's run. */
  public enum Outcome {
    SUCCEEDED,
    PENDING,
    FAILED,
    CANCELLED,
    MISSING
  }

  /** What the target takes. Each job pays for its own start, and for no time after its last row. */
  public record Need(Manifest.Entry entry, long jobs, double jobHours) {
    public double nodeHours() {
      return jobHours * entry.nodes();
    }

    public double gpuHours() {
      return jobHours * entry.gpus();
    }

    private boolean beats(Need other) {
      return jobs <= other.jobs
          && nodeHours() <= other.nodeHours()
          && (jobs < other.jobs || nodeHours() < other.nodeHours());
    }
  }

  /**
   * The ends of the trade-off. All nodes have as many GPUs, so node-hours rank cases as GPU-hours
   * do, and also rank those on CPUs.
   */
  public enum Goal {
    MINIMUM_GPU_HOURS,
    MINIMUM_JOBS;

    private Comparator<Need> order() {
      Comparator<Need> hours = Comparator.comparingDouble(Need::nodeHours);
      return (this == MINIMUM_JOBS
              ? Comparator.comparingLong(Need::jobs).thenComparing(hours)
              : hours.thenComparingLong(Need::jobs))
          .thenComparing(need -> need.entry.id().text());
    }
  }

  /** Empty if it was not measured, or if its start alone takes a whole job's time. */
  public Optional<Need> need(Trial trial) {
    Benchmark.Target target = manifest.target();
    double working =
        (double)
            (target.jobTime().seconds()
                - RetryPolicy.secondsToShutDown(target.jobTime().seconds()));
    return trial
        .measured()
        .filter(attempt -> attempt.startUpSeconds() < working)
        .map(attempt -> {
          double generating = target.records() / attempt.rowsPerSecond();
          long jobs =
              Math.clamp(
                  (long) Math.ceil(generating / (working - attempt.startUpSeconds())),
                  1,
                  target.records());
          return new Need(trial.entry, jobs, (jobs * attempt.startUpSeconds() + generating) / 3600);
        });
  }

  /** Whether every case has had its turn. */
  public boolean isOver() {
    return trials.stream()
        .allMatch(trial -> trial.outcome == Outcome.SUCCEEDED || trial.outcome == Outcome.FAILED);
  }

  public boolean has(Outcome outcome) {
    return trials.stream().anyMatch(trial -> trial.outcome == outcome);
  }

  public List<Need> needs() {
    return trials.stream().flatMap(trial -> need(trial).stream()).toList();
  }

  /** Those that no other beats on jobs or hours without losing on the other, fewest jobs first. */
  public List<Need> pareto() {
    List<Need> needs = needs();
    return needs.stream()
        .filter(need -> needs.stream().noneMatch(other -> other.beats(need)))
        .sorted(Goal.MINIMUM_JOBS.order())
        .toList();
  }

  public Optional<Need> best(Goal goal) {
    return needs().stream().min(goal.order());
  }

  /** The run file for the target. */
  public RunDocument run(Need need) {
    return need.entry.sized().scaledTo(manifest.target(), need.jobs);
  }
}
