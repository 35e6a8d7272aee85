package dev.plumbline.platform;

import dev.plumbline.config.JobOptions;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Jobs are processes of the machine that submits them. */
public record LocalPlatform() implements Platform {
  @Override
  public String name() {
    return "this machine";
  }

  @Override
  public boolean hasNodes() {
    return false;
  }

  @Override
  public boolean hasQueue() {
    return false;
  }

  @Override
  public boolean usesSlurm() {
    return false;
  }

  @Override
  public boolean chargesForIdleGpus() {
    return false;
  }

  @Override
  public boolean startsEnroot() {
    return false;
  }

  @Override
  public Optional<String> unsafeCharacter(AbsolutePath workspace) {
    return Optional.empty();
  }

  @Override
  public JobOptions optionsInUse(ResolvedPlan plan) {
    return JobOptions.NONE;
  }

  @Override
  public Script jobScript(ResolvedPlan plan, int cpus, AbsolutePath folder) {
    return new Script(Map.of(), "job \"$@\"");
  }

  @Override
  public Script watcherScript(ResolvedPlan plan, AbsolutePath folder) {
    return new Script(Map.of(), "watch");
  }

  @Override
  public List<String> step(
      ResolvedPlan plan, String name, String node, boolean withGpus, List<String> variables) {
    return List.of();
  }

  @Override
  public long pollMillis(long waitedMillis) {
    return Math.clamp(waitedMillis / 100, 100, 1000);
  }

  @Override
  public long queueMillis(long waitedMillis) {
    return 0;
  }
}
