package dev.plumbline.runner.scheduler.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.ProcessId;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.Capacity;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Processes;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Runs the same scripts as processes of this machine. There is no queue: a job starts when it is
 * released. The scheduler's records are in the run's folder {@code local}, so any process can
 * follow or stop the jobs.
 */
public final class LocalScheduler implements Scheduler {
  private static final RelativePath FOLDER = new RelativePath("local");
  private static final Pattern ARRAY = Pattern.compile("([0-9]+)\\.array");
  private static final String WATCHER = "watcher-";

  /** The script starts only after its process id has been recorded. */
  private static final String GATE = "read -r _ && exec /bin/sh \"$@\" </dev/null";

  private final Host host;
  private final ResolvedPlan plan;
  private final JobNames names;
  private final Path folder;
  private final Records records;
  private final Processes processes;
  private final Set<RelativePath> ended = new HashSet<>();

  public LocalScheduler(
      Host host, ResolvedPlan plan, JobNames names, AbsolutePath folder, Records records) {
    this.folder = Path.of(folder.text());
    this.host = host;
    this.plan = plan;
    this.names = names;
    this.records = records;
    this.processes = new Processes(host);
  }

  @Override
  public Capacity capacity() {
    return Capacity.ofMachine(plan, Runtime.getRuntime().availableProcessors());
  }

  @Override
  public Queue queue() throws RunnerException {
    List<ObservedJob> jobs = new ArrayList<>();
    for (String name : records.list(FOLDER)) {
      Matcher array = ARRAY.matcher(name);
      if (array.matches()) {
        int number = Integer.parseInt(array.group(1));
        for (Job task : tasks(number)) {
          jobs.add(new ObservedJob(task, names.submission(number), state(file(task)), null, ""));
        }
      } else if (name.startsWith(WATCHER)) {
        jobs.add(
            new ObservedJob(
                new Job.Single(0), names.watcher(), state(FOLDER.resolve(name)), null, ""));
      }
    }
    return new Queue(jobs, jobs.stream().filter(ObservedJob::isLive).count());
  }

  @Override
  public Optional<List<ObservedJob>> history(Set<Long> arrays) {
    return Optional.empty();
  }

  /**
   * Only the process that wrote a journal entry submits it, so the entry's number serves as the job
   * id.
   */
  @Override
  public Reply submitHeld(int number, Decision.Submit array) throws RunnerException {
    String tasks =
        array.attempts().stream()
            .map(each -> plan.arrayTaskOf(each.shard()) + "\n")
            .collect(Collectors.joining());
    records.store().create(FOLDER.resolve(number + ".array"), tasks.getBytes(UTF_8));
    return new Accepted(number);
  }

  @Override
  public void release(long job) throws RunnerException {
    for (Job.ArrayTask task : tasks(job)) {
      start(file(task), "local-" + task, RunFolder.JOB_SCRIPT, job, job, task.arrayTaskId());
    }
  }

  @Override
  public void cancel(List<Job> jobs) throws RunnerException {
    for (Job job : jobs) {
      for (Job task : job instanceof Job.Single(long array) ? tasks(array) : List.of(job)) {
        // A task that has not started gets a placeholder process id, so that it can never start.
        ProcessId process =
            underCurrentName(records.agree(ProcessId.FORMAT, file(task), processes.of(0, null)));
        if (processes.isHere(process) && !processes.isGone(process)) {
          ProcessHandle.of(process.pid()).ifPresent(ProcessHandle::destroy);
        }
      }
    }
  }

  @Override
  public Reply watch(List<Long> after) throws RunnerException {
    start(
        FOLDER.resolve(WATCHER + UUID.randomUUID() + ".json"), "watcher", RunFolder.WATCHER_SCRIPT);
    return new Accepted(0);
  }

  @Override
  public void postpone(long watcher, List<Long> after) {
    throw new IllegalStateException("a local watcher starts at once, and stays to the end");
  }

  private void start(RelativePath record, String log, String script, long... arguments)
      throws RunnerException {
    Optional<String> machine = Processes.machineId();
    if (machine.isPresent()) {
      records.store().create(nameFile(machine.get(), processes.machine()), new byte[0]);
    }

    List<String> words =
        new ArrayList<>(List.of("/bin/sh", "-c", GATE, "gate", folder.resolve(script).toString()));
    LongStream.of(arguments).forEach(argument -> words.add(Long.toString(argument)));
    try {
      Process process =
          new Program(
                  new Host(folder, host.environment()), processes.detached(words), Duration.ZERO)
              .builder()
              .redirectErrorStream(true)
              .redirectOutput(
                  ProcessBuilder.Redirect.appendTo(
                      folder.resolve(RunFolder.LOGS, log + ".log").toFile()))
              .start();
      try (OutputStream gate = process.getOutputStream()) {
        if (records.create(ProcessId.FORMAT, record, processes.of(process.pid(), null))) {
          gate.write('\n');
        }
      }
    } catch (IOException failure) {
      throw RunnerException.of(
              Code.UNAVAILABLE, "a job cannot be started: {}", Sources.reason(failure))
          .help("check that `setsid` is on PATH, and your limit on processes");
    }
  }

  private SchedulerObservation.State state(RelativePath record) throws RunnerException {
    if (!ended.contains(record)) {
      Optional<ProcessId> process = records.value(ProcessId.FORMAT, record);
      if (process.isEmpty() || !processes.isGone(underCurrentName(process.get()))) {
        return process.isEmpty()
            ? SchedulerObservation.State.PENDING
            : SchedulerObservation.State.RUNNING;
      }
      ended.add(record);
    }
    return SchedulerObservation.State.COMPLETED;
  }

  /**
   * A process is recorded under the host name at that time, and the machine may have been renamed
   * since.
   */
  private ProcessId underCurrentName(ProcessId process) {
    boolean isRenamed =
        !processes.isHere(process)
            && Processes.machineId()
                .filter(machine -> records.store().exists(nameFile(machine, process.host())))
                .isPresent();
    return isRenamed
        ? new ProcessId(processes.machine(), process.pid(), process.startTicks(), process.job())
        : process;
  }

  /** Exists if that machine has started a process of this run under that name. */
  private static RelativePath nameFile(String machineId, String name) {
    return FOLDER.resolve(Sha256.of((machineId + name).getBytes(UTF_8)).hex() + ".machine");
  }

  private List<Job.ArrayTask> tasks(long array) throws RunnerException {
    byte[] bytes =
        records.bytes(FOLDER.resolve(array + ".array"), Limits.FILE.bytes()).orElse(new byte[0]);
    return new String(bytes, UTF_8)
        .lines()
        .map(task -> new Job.ArrayTask(array, Long.parseLong(task)))
        .toList();
  }

  private static RelativePath file(Job task) {
    return FOLDER.resolve(task + ".json");
  }
}
