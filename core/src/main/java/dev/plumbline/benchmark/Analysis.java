package dev.plumbline.benchmark;

import dev.plumbline.config.Benchmark;
import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.document.Node;
import dev.plumbline.history.Stint;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What each case of a benchmark would need for the target, and which are worth choosing. */
public record Analysis(Manifest manifest, List<Trial> trials) {
  /** How a case's run has fared. {@code winner} is the attempt that measures it. */
  public record Trial(Manifest.Entry entry, Outcome outcome, @Nullable Stint winner) {
    /** Empty unless it has made all its rows in one go. */
    public Optional<Stint> measured() {
      return Optional.ofNullable(winner)
          .filter(stint -> stint.progress() != null && stint.progress().kept() == 0);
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
    return trial
        .measured()
        .filter(stint -> stint.startUpSeconds() < target.jobTime().seconds())
        .map(stint -> {
          double generating = target.records() / stint.rowsPerSecond();
          long jobs =
              Math.clamp(
                  (long)
                      Math.ceil(generating / (target.jobTime().seconds() - stint.startUpSeconds())),
                  1,
                  target.records());
          return new Need(trial.entry, jobs, (jobs * stint.startUpSeconds() + generating) / 3600);
        });
  }

  public boolean isPending() {
    return trials.stream().anyMatch(trial -> trial.outcome == Outcome.PENDING);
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

  /**
   * The run file for the target. Its jobs have no time to spare, so one that is cut short keeps its
   * rows.
   */
  public RunDocument run(Need need) {
    RunDocument sized = need.entry.sized();
    return sized
        .with("/invocation/num_records", Node.of(manifest.target().records()))
        .with(
            "/invocation/resume",
            Node.of(sized.text("/invocation/resume").equals("always") ? "always" : "if_possible"))
        .with("/array_tasks", tasks(sized, need.jobs))
        .with(
            "/submission/time_limit",
            Node.of(TimeLimit.withDays(manifest.target().jobTime().seconds())));
  }

  private static Node tasks(RunDocument base, long jobs) {
    Node.Mapping tasks = Node.Mapping.EMPTY.with("count", Node.of(jobs)).with("split", "even");
    String most = base.text("/array_tasks/max_concurrent");
    return most.isEmpty()
        ? tasks
        : tasks.with("max_concurrent", Node.of(Math.min(jobs, Long.parseLong(most))));
  }
}
