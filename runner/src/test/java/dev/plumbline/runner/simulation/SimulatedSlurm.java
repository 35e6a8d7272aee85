package dev.plumbline.runner.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.journal.Decision;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.Capacity;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Slurm as it is seen to behave: it loses replies, forgets jobs, lags in its accounts and reuses
 * ids.
 */
final class SimulatedSlurm {
  final List<Task> queue = new ArrayList<>();
  private final List<Task> accounts = new ArrayList<>();
  private final World world;
  private final ResolvedPlan plan;
  private final boolean keepsAccounts;
  private long ids;

  static final class Task {
    Job job;
    String name;
    int submission;
    int throttle = Integer.MAX_VALUE;
    List<Long> after = List.of();
    boolean isHeld;
    boolean wasShown;
    long appearsAt;
    long forgottenAt = Long.MAX_VALUE;
    long accountedAt = Long.MAX_VALUE;
    SchedulerObservation.State state = SchedulerObservation.State.PENDING;
    World.Program process;

    ObservedJob seen() {
      return new ObservedJob(job, name, state, "n" + job.hashCode() % 2, "");
    }

    long id() {
      return job instanceof Job.ArrayTask task ? task.arrayJobId() : ((Job.Single) job).jobId();
    }

    boolean isLive() {
      return state == SchedulerObservation.State.PENDING
          || state == SchedulerObservation.State.RUNNING;
    }

    boolean isWatcher() {
      return job instanceof Job.Single;
    }
  }

  SimulatedSlurm(World world, ResolvedPlan plan) {
    this.world = world;
    this.plan = plan;
    this.keepsAccounts = world.chance.nextInt(4) > 0;
  }

  List<Task> startable() {
    Set<Long> live = new HashSet<>();
    Map<Long, Integer> running = new HashMap<>();
    for (Task task : queue) {
      if (task.isLive()) {
        live.add(task.id());
        running.merge(
            task.id(), task.state == SchedulerObservation.State.RUNNING ? 1 : 0, Integer::sum);
      }
    }
    return queue.stream()
        .filter(task ->
            task.state == SchedulerObservation.State.PENDING
                && !task.isHeld
                && running.get(task.id()) < task.throttle)
        .filter(task ->
            task.isWatcher()
                ? task.after.isEmpty() || !live.containsAll(task.after)
                : task.after.stream().noneMatch(live::contains))
        .toList();
  }

  void end(Task task, SchedulerObservation.State state) {
    if (task.isLive()) {
      task.state = state;
      task.forgottenAt = world.seconds + (world.chance.nextBoolean() ? 0 : 300);
      task.accountedAt =
          world.fault(0.1) ? Long.MAX_VALUE : world.seconds + world.chance.nextInt(90);
      accounts.add(task);
    }
  }

  Scheduler client(JobNames names) {
    return new Scheduler() {
      @Override
      public Capacity capacity() {
        return Capacity.ofSlurm(plan);
      }

      @Override
      public Queue queue() throws RunnerException {
        call();
        queue.removeIf(task -> task.forgottenAt <= world.seconds);
        queue.forEach(task -> task.wasShown = task.appearsAt <= world.seconds);
        List<ObservedJob> jobs =
            queue.stream().filter(task -> task.wasShown).map(Task::seen).toList();
        return new Queue(
            jobs.stream().filter(job -> job.name().startsWith(names.prefix())).toList(),
            jobs.stream().filter(ObservedJob::isLive).count());
      }

      @Override
      public Optional<List<ObservedJob>> history(Set<Long> arrays) {
        Stream<ObservedJob> own =
            accounts.stream()
                .filter(task -> arrays.contains(task.id()) && task.accountedAt <= world.seconds)
                .map(Task::seen);
        Stream<ObservedJob> older =
            arrays.stream()
                .map(id ->
                    new ObservedJob(
                        new Job.ArrayTask(id, 0),
                        "another's",
                        SchedulerObservation.State.COMPLETED,
                        null,
                        ""));
        return keepsAccounts ? Optional.of(Stream.concat(own, older).toList()) : Optional.empty();
      }

      @Override
      public Reply submitHeld(int number, Decision.Submit array) {
        long id = ++ids;
        return submit(
            id,
            array.attempts().stream()
                .map(each -> {
                  Task task = new Task();
                  task.job = new Job.ArrayTask(id, plan.arrayTaskOf(each.shard()));
                  task.name = names.submission(number);
                  task.submission = number;
                  task.throttle = requireNonNullElse(array.throttle(), Integer.MAX_VALUE);
                  task.after =
                      world.removed == Safeguard.ARRAYS_THAT_FOLLOW_EACH_OTHER
                          ? List.of()
                          : array.after();
                  task.isHeld = true;

                  return task;
                })
                .toList());
      }

      @Override
      public void release(long job) throws RunnerException {
        call();
        queue.stream().filter(task -> task.id() == job).forEach(task -> task.isHeld = false);
      }

      @Override
      public void cancel(List<Job> jobs) throws RunnerException {
        call();
        for (Task task : queue) {
          boolean isSpared = task.isHeld && world.removed == Safeguard.CANCELLING_STRAY_JOBS;
          if (!isSpared
              && task.isLive()
              && (jobs.contains(task.job) || jobs.contains(new Job.Single(task.id())))) {
            end(task, SchedulerObservation.State.CANCELLED);
            Optional.ofNullable(task.process)
                .ifPresent(process -> process.isKilled = world.chance.nextBoolean());
          }
        }
      }

      @Override
      public Reply watch(List<Long> after) {
        Task task = new Task();
        task.job = new Job.Single(++ids);
        task.name = names.watcher();
        task.after = after;
        boolean isSuccessor =
            queue.stream().anyMatch(other -> other.isWatcher() && after.contains(other.id()));
        return isSuccessor && world.removed == Safeguard.A_WATCHERS_SUCCESSOR
            ? new Unanswered()
            : submit(task.id(), List.of(task));
      }

      @Override
      public void postpone(long watcher, List<Long> after) throws RunnerException {
        call();
        queue.stream().filter(task -> task.id() == watcher).forEach(task -> task.after = after);
      }
    };
  }

  private Scheduler.Reply submit(long id, List<Task> tasks) {
    world.step(true);
    if (queue.stream().filter(Task::isLive).count() + tasks.size() > plan.queue().submitLimit()
        || world.fault(0.03)) {
      return tasks.getFirst().isWatcher()
          ? new Scheduler.Unanswered()
          : new Scheduler.Refused("QOSMaxSubmitJobPerUserLimit", true);
    }
    if (world.fault(0.05)) {
      return new Scheduler.Unanswered();
    }
    queue.addAll(tasks);
    // The controller may get round to a request only after `sbatch` has given up.
    if (!tasks.getFirst().isWatcher() && world.fault(0.1)) {
      long delay = world.chance.nextInt(200);
      tasks.forEach(task -> task.appearsAt = world.seconds + delay);
      return new Scheduler.Unanswered();
    }
    world.step(true);
    tasks.forEach(task -> task.wasShown = true);
    return new Scheduler.Accepted(id);
  }

  private void call() throws RunnerException {
    world.step(true);
    if (world.fault(0.02)) {
      throw RunnerException.of(Code.UNAVAILABLE, "the controller is down").help("wait");
    }
  }
}
