package dev.plumbline.runner.scheduler.slurm;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses jobs as {@code squeue} and {@code sacct} print them. A job name may contain any character,
 * so it comes last.
 */
final class SlurmText {
  static final String QUEUE_FORMAT = "%F|%K|%T|%N|%r|%j";
  static final String HISTORY_FORMAT = "JobID,State,NodeList,JobName";

  private static final Pattern QUEUE_ROW =
      Pattern.compile("(\\d{1,18})\\|([^|]*)\\|([^|]*)\\|([^|]*)\\|([^|]*)\\|(.*)");
  private static final Pattern HISTORY_ROW =
      Pattern.compile("(\\d{1,18})_\\[?([^|\\]]*)]?\\|([A-Z_]+)[^|]*\\|([^|]*)\\|(.*)");
  private static final Pattern NODE_ROW = Pattern.compile("NodeName=(\\S+) .*? NodeAddr=(\\S+) .*");
  private static final Pattern PREEMPTED =
      Pattern.compile(" PreemptEligibleTime=\\S+ PreemptTime=[0-9]");
  private static final Pattern RANGE =
      Pattern.compile("(\\d{1,9})(?:-(\\d{1,9})(?::([1-9]\\d{0,8}))?)?");

  private SlurmText() {}

  static List<ObservedJob> queue(String text) {
    return rows(QUEUE_ROW, text)
        .flatMap(row -> {
          String reason = row.group(5).equals("None") ? "" : row.group(5);
          // A job that Slurm requeued and held would stay held forever.
          String state = reason.contains("requeued") ? "REQUEUE_HOLD" : row.group(3);
          return jobs(row.group(1), row.group(2))
              .map(job ->
                  new ObservedJob(job, row.group(6), state(state), node(row.group(4)), reason));
        })
        .toList();
  }

  /**
   * Keeps only jobs that have ended: accounting may report a job as running long after it has left
   * the queue.
   */
  static List<ObservedJob> history(String text) {
    return rows(HISTORY_ROW, text)
        .flatMap(row ->
            jobs(row.group(1), row.group(2))
                .map(job ->
                    new ObservedJob(
                        job, row.group(5), state(row.group(3)), node(row.group(4)), "")))
        .filter(each -> !each.isLive())
        .toList();
  }

  /** Each node's {@code NodeAddr}, from {@code scontrol --oneliner show node}. */
  static Map<String, String> addresses(String text) {
    return rows(NODE_ROW, text)
        .collect(Collectors.toMap(row -> row.group(1), row -> row.group(2), (first, _) -> first));
  }

  /**
   * From {@code scontrol --oneliner show job}. A job's name and comment are the user's text, so the
   * neighbouring key is matched too.
   */
  static boolean isPreempted(String text) {
    return PREEMPTED.matcher(text).find();
  }

  /** Sorted numbers as in {@code 0-3,7}. */
  static String ranges(List<Integer> numbers) {
    StringJoiner text = new StringJoiner(",");
    for (int start = 0, end = 0; start < numbers.size(); start = ++end) {
      while (end + 1 < numbers.size() && numbers.get(end + 1) == numbers.get(end) + 1) {
        end++;
      }
      text.add(numbers.get(start) + (end == start ? "" : "-" + numbers.get(end)));
    }
    return text.toString();
  }

  /**
   * An unknown state, such as one from a newer Slurm, counts as running until the job reaches a
   * known final state.
   */
  static SchedulerObservation.State state(String word) {
    return switch (word) {
      case "PENDING", "RESV_DEL_HOLD" -> SchedulerObservation.State.PENDING;
      case "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "SPECIAL_EXIT", "EXPEDITING" ->
          SchedulerObservation.State.REQUEUED;
      case "COMPLETED" -> SchedulerObservation.State.COMPLETED;
      case "CANCELLED", "REVOKED" -> SchedulerObservation.State.CANCELLED;
      case "FAILED", "DEADLINE", "LAUNCH_FAILED" -> SchedulerObservation.State.FAILED;
      case "TIMEOUT" -> SchedulerObservation.State.TIMED_OUT;
      case "NODE_FAIL", "BOOT_FAIL", "RECONFIG_FAIL" -> SchedulerObservation.State.NODE_FAILED;
      case "PREEMPTED" -> SchedulerObservation.State.PREEMPTED;
      case "OUT_OF_MEMORY" -> SchedulerObservation.State.OUT_OF_MEMORY;
      default -> SchedulerObservation.State.RUNNING;
    };
  }

  private static Stream<Matcher> rows(Pattern form, String text) {
    return text.lines().map(form::matcher).filter(Matcher::matches);
  }

  /** Pending tasks share a row, as in {@code 1,3,6-15:2%4}. */
  private static Stream<Job> jobs(String id, String tasks) {
    long job = Long.parseLong(id);
    if (tasks.equals("N/A")) {
      return Stream.of(new Job.Single(job));
    }
    return RANGE
        .matcher(tasks.replaceFirst("%.*", ""))
        .results()
        .flatMap(range -> {
          long last = Long.parseLong(requireNonNullElse(range.group(2), range.group(1)));
          long step = Long.parseLong(requireNonNullElse(range.group(3), "1"));
          return Stream.iterate(
                  Long.parseLong(range.group(1)), task -> task <= last, task -> task + step)
              .map(task -> new Job.ArrayTask(job, task));
        });
  }

  /** Null for a job on several nodes, because Slurm does not say which one failed. */
  private static @Nullable String node(String list) {
    return Identifier.FORMAT.accepts(list) ? list : null;
  }
}
