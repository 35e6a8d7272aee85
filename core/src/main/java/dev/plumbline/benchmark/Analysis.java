package dev.plumbline.benchmark;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Benchmark;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.journal.Progress;
import dev.plumbline.keep.Yield;
import dev.plumbline.reconcile.RetryPolicy;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The resources that each benchmark case would need for the target, and which cases are best. */
public record Analysis(Manifest manifest, List<Trial> trials) {
  /** The result of a case's run. {@code last} is the run's latest attempt. */
  public record Trial(Manifest.Entry entry, Outcome outcome, @Nullable AttemptHistory last) {
    /** The successful attempt. Empty if it reused rows of another attempt, or reported no rows. */
    public Optional<AttemptHistory> measured() {
      return Optional.ofNullable(last)
          .filter(_ -> outcome == Outcome.SUCCEEDED)
          .filter(attempt ->
              attempt.progress() != null
                  && attempt.progress().kept() == 0
                  && attempt.progress().hasAdvanced());
    }
  }

  /** The outcome of a case's run. */
  public enum Outcome {
    SUCCEEDED,
    PENDING,
    FAILED,
    CANCELLED,
    MISSING
  }

  /**
   * The resources needed for the target. Each job is charged for its own startup time, and for no
   * time after its last row.
   */
  public record Need(Manifest.Entry entry, long jobs, double jobHours, Yield yield) {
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
   * The two ends of the trade-off. All nodes have the same number of GPUs, so node-hours rank cases
   * in the same order as GPU-hours, and can also rank CPU-only cases.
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

  /** Empty if the case was not measured, or if its startup alone takes all of a job's time. */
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
          Progress made = requireNonNull(attempt.progress());
          Yield yield =
              new Yield(made.rows(), made.rows() + made.filteredRecords() + attempt.rejected());
          return new Need(
              trial.entry, jobs, (jobs * attempt.startUpSeconds() + generating) / 3600, yield);
        });
  }

  /** Whether every case has succeeded or failed. */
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

  /**
   * The cases for which no other case is better in jobs or hours and no worse in the other measure.
   * Sorted with the fewest jobs first.
   */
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
    return need.entry.sized().scaledTo(manifest.target(), need.jobs, need.yield);
  }
}
