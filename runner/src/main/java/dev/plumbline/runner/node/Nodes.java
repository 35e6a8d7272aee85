package dev.plumbline.runner.node;

import dev.plumbline.journal.Failure;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.util.List;

/** The nodes of this job. This one comes first, since the client runs here. */
record Nodes(Host host, ResolvedPlan plan, Allocation allocation, List<String> names) {
  static Nodes of(Host host, ResolvedPlan plan, Allocation allocation)
      throws AttemptStoppedException {
    List<String> names = askScheduler(allocation::nodes);
    if (names.size() < plan.nodeCount()) {
      throw new AttemptStoppedException(
          Failure.Cause.SETUP,
          "the job has {}, and the plan needs {}",
          Words.count(names.size(), "node"),
          plan.nodeCount());
    }
    return new Nodes(host, plan, allocation, names);
  }

  ProcessBuilder command(List<String> words, Host environment) throws AttemptStoppedException {
    return new Program(environment, askScheduler(() -> allocation.command(words)), Duration.ZERO)
        .builder();
  }

  /**
   * A scheduler that does not answer now may answer for the next attempt, so that failure can be
   * retried.
   */
  private static <T> T askScheduler(RunnerException.Work<T> question)
      throws AttemptStoppedException {
    try {
      return question.run();
    } catch (RunnerException exception) {
      throw new AttemptStoppedException(
          exception.isTemporary() ? Failure.Cause.KILLED : Failure.Cause.SETUP,
          "{}",
          exception.reason());
    }
  }
}
