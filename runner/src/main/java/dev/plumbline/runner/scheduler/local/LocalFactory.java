package dev.plumbline.runner.scheduler.local;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.scheduler.SchedulerFactory;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Processes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** This machine, as a scheduler and as a job's only node. */
public record LocalFactory(Host host, ResolvedPlan plan) implements SchedulerFactory, Allocation {
  @Override
  public void requireAvailable() {}

  @Override
  public Scheduler open(JobNames names, AbsolutePath folder, Records records) {
    return new LocalScheduler(host, plan, names, folder, records);
  }

  @Override
  public Allocation allocation() {
    return this;
  }

  @Override
  public String ownNode() {
    return host.names().stream().findFirst().orElse("localhost");
  }

  @Override
  public List<String> nodes() {
    return List.of(ownNode());
  }

  @Override
  public Optional<Instant> endTime() {
    return Optional.empty();
  }

  @Override
  public List<String> command(List<String> words) {
    return new Processes(host).detached(words);
  }

  @Override
  public String job() {
    return Long.toString(ProcessHandle.current().pid());
  }

  @Override
  public List<String> addresses(List<String> nodes) {
    return nodes;
  }

  @Override
  public boolean isPreempted() {
    return false;
  }

  @Override
  public int cpus() {
    return plan.client().authored().cpus();
  }
}
