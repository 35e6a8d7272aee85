package dev.plumbline.runner.scheduler.slurm;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.journal.Decision;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.Capacity;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.system.Processes;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Slurm;
import dev.plumbline.state.Job;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Slurm 22.05 or later. Reading the jobs' states takes at most two calls, however many jobs there
 * are.
 */
public record SlurmScheduler(Slurm slurm, ResolvedPlan plan, JobNames names, AbsolutePath folder)
    implements Scheduler {
  private static final Duration SUBMISSION_TIMEOUT = Duration.ofSeconds(90);
  private static final Pattern NO_ANSWER =
      Pattern.compile(
          "(?i)timed out|zero bytes|connection reset|not connected|unexpected message|(send|receive) failure");
  private static final Pattern TEMPORARY_REFUSAL =
      Pattern.compile(
          "(?i)unable to contact|(max|grp)submit|temporarily|standby mode|not available now|inactive or drain|unable to open file");

  @Override
  public Capacity capacity() {
    return Capacity.ofSlurm(plan);
  }

  @Override
  public Queue queue() throws RunnerException {
    List<ObservedJob> all =
        SlurmText.queue(
            withFullTaskLists(
                    "squeue",
                    "--me",
                    "--all",
                    "--states=all",
                    "--noheader",
                    "--format=" + SlurmText.QUEUE_FORMAT)
                .output(Code.UNAVAILABLE, "the run is not harmed; try again when Slurm answers"));
    return new Queue(
        all.stream().filter(each -> each.name().startsWith(names.prefix())).toList(),
        all.stream().filter(ObservedJob::isLive).count());
  }

  @Override
  public Optional<List<ObservedJob>> history(Set<Long> arrays) {
    try {
      Program.Outcome answer =
          withFullTaskLists(
                  "sacct",
                  "--noheader",
                  "--parsable2",
                  "--allocations",
                  "--jobs=" + joined(arrays, ","),
                  "--format=" + SlurmText.HISTORY_FORMAT)
              .run();
      return answer.err().contains("accounting storage is disabled")
          ? Optional.empty()
          : Optional.of(SlurmText.history(answer.out()));
    } catch (RunnerException _) {
      return Optional.of(List.of()); // Accounting is down, and may answer later.
    }
  }

  @Override
  public Reply submitHeld(int number, Decision.Submit array) {
    return sbatch(
        arrayOptions(plan, names.submission(number), array),
        RunFolder.JOB_SCRIPT,
        Integer.toString(number));
  }

  /** The {@code sbatch} options for one array, in addition to those in its script. */
  private static List<String> arrayOptions(ResolvedPlan plan, String name, Decision.Submit array) {
    List<Integer> tasks =
        array.attempts().stream().map(each -> plan.arrayTaskOf(each.shard())).toList();
    List<String> options =
        new ArrayList<>(
            List.of(
                "--hold",
                "--job-name=" + name,
                "--array="
                    + SlurmText.ranges(tasks)
                    + (array.throttle() == null ? "" : "%" + array.throttle())));
    if (!array.after().isEmpty()) {
      options.add("--dependency=afterany:" + joined(array.after(), ":"));
    }
    if (!array.avoid().isEmpty()) {
      // This option replaces the script's, so it repeats the nodes that the user has excluded.
      Stream<String> own =
          Stream.ofNullable(plan.submission().options().sbatchOptions())
              .flatMap(List::stream)
              .filter(option -> option.startsWith("--exclude="))
              .map(option -> option.split("=", 2)[1]);
      options.add("--exclude=" + joined(Stream.concat(own, array.avoid().stream()).toList(), ","));
    }
    return options;
  }

  @Override
  public void release(long job) throws RunnerException {
    runIgnoringEndedJobs("scontrol", "release", Long.toString(job));
  }

  @Override
  public void cancel(List<Job> jobs) throws RunnerException {
    runIgnoringEndedJobs("scancel", jobs.stream().map(Job::toString).toArray(String[]::new));
  }

  @Override
  public Reply watch(List<Long> after) {
    List<String> options = new ArrayList<>(List.of("--job-name=" + names.watcher()));
    if (!after.isEmpty()) {
      options.add("--dependency=" + afterAnyOne(after));
    }
    Reply reply = sbatch(options, RunFolder.WATCHER_SCRIPT);
    return reply instanceof Refused refused && refused.reason().contains("Unable to contact")
        ? new Unanswered()
        : reply;
  }

  @Override
  public void postpone(long watcher, List<Long> after) throws RunnerException {
    slurm.ask("scontrol", "update", "JobId=" + watcher, "Dependency=" + afterAnyOne(after));
  }

  private Reply sbatch(List<String> options, String script, String... arguments) {
    Program.Outcome answer;
    try {
      answer =
          slurm
              .command(SUBMISSION_TIMEOUT, "sbatch", "--parsable")
              .plus(ownLimits())
              .plus(options)
              .plus(List.of(folder + "/" + script))
              .plus(List.of(arguments))
              .runUnlessTimedOut(new byte[0])
              .orElse(null);
    } catch (RunnerException notStarted) {
      return new Refused(
          notStarted.reason(),
          /* isTemporary= */ Reads.isExecutable(slurm.bin().resolve("sbatch")));
    }
    if (answer == null) {
      return new Unanswered();
    }
    // A site's wrapper may print more, and a federation adds the cluster's name.
    Optional<String> id =
        answer
            .out()
            .lines()
            .map(line -> line.strip().split(";", 2)[0])
            .filter(word -> word.matches("[1-9][0-9]{0,17}"))
            .findFirst();
    if (answer.succeeded() && id.isPresent()) {
      return new Accepted(Long.parseLong(id.get()));
    }
    String reason =
        answer
            .err()
            .lines()
            .map(line -> line.replaceFirst("^sbatch: (error: )?", "").strip())
            .filter(line -> !line.isEmpty())
            .collect(Collectors.joining("; "));
    return answer.succeeded() || reason.isEmpty() || NO_ANSWER.matcher(reason).find()
        ? new Unanswered()
        : refusal(reason);
  }

  /** With {@code AllocNodes}, a compute node may be refused what a login node may submit. */
  private Refused refusal(String reason) {
    boolean isBarredHere =
        reason.contains("Access/permission denied")
            && slurm.host().setting("SLURM_JOB_ID").isPresent();
    return new Refused(
        Words.fill("Slurm refuses the job: {}", reason),
        isBarredHere || TEMPORARY_REFUSAL.matcher(reason).find(),
        isBarredHere);
  }

  /**
   * Slurm gives a job the limits of its submitter, and no server starts within a login node's
   * {@code ulimit -v}.
   */
  private List<String> ownLimits() {
    return Processes.limit("Max address space").isPresent()
        ? List.of("--propagate=NONE")
        : List.of();
  }

  /** These commands also fail for a job that has ended. That failure counts as success. */
  private void runIgnoringEndedJobs(String command, String... arguments) throws RunnerException {
    Program.Outcome answer = slurm.command(command, arguments).run();
    if (!answer.succeeded()
        && !Pattern.compile("(?i)already (finished|complet)|invalid job|no longer pending")
            .matcher(answer.err())
            .find()) {
      throw RunnerException.of(Code.UNAVAILABLE, "`{}` failed: {}", command, answer.lastErrorLine())
          .help("try again when Slurm answers");
    }
  }

  /** Without this variable, Slurm truncates a long list of tasks. */
  private Program withFullTaskLists(String command, String... arguments) {
    return slurm.command(command, arguments).with("SLURM_BITSTR_LEN", "0");
  }

  private static String afterAnyOne(List<Long> jobs) {
    return "afterany:" + joined(jobs, "?afterany:");
  }

  private static String joined(Collection<?> items, String separator) {
    return items.stream().map(Object::toString).collect(Collectors.joining(separator));
  }
}
