package dev.plumbline.compiler;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.lock.Lock;
import dev.plumbline.plan.ExtraInputs;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.LockedFacts;
import dev.plumbline.resolve.Pinning;
import java.util.List;
import java.util.Map;

/**
 * The facts of the deployments that a reusing run starts, numbered as if the run file had no
 * others.
 */
final class StartedFacts {

  private StartedFacts() {}

  static LockedFacts of(Intent whole, Reuse reuse, LockedFacts facts, Lock lock) {
    List<Integer> started = whole.started(reuse);
    ExtraInputs extra = facts.extraInputs();
    List<MemoryBudget> budgets = facts.sizing().budgets();
    return new LockedFacts(
        facts.packageVersion(),
        facts.runtimeBundle(),
        facts.schedulerBinPath(),
        facts.clientRuntime(),
        started.stream().map(facts.servers()::get).toList(),
        facts.providers(),
        facts.pins(),
        new LockedFacts.Sizing(
            facts.sizing().defaults(),
            facts.sizing().queue(),
            budgets.isEmpty() ? budgets : started.stream().map(budgets::get).toList()),
        new ExtraInputs(
                Pinning.of(
                        whole.reusing(reuse),
                        extra.pins(),
                        requireNonNullElse(lock.executables(), Map.of()))
                    .pins(),
                extra.arguments(),
                extra.secrets())
            .ofDeployments(started));
  }
}
