package dev.plumbline.compiler;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.lock.Lock;
import dev.plumbline.plan.ExtraInputs;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.LockedFacts;
import dev.plumbline.resolve.Pinning;
import dev.plumbline.text.Characters;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The facts of the deployments that a reusing run starts, numbered as if the run file had no
 * others.
 */
final class StartedFacts {
  private static final Pattern DEPLOYMENT = Pattern.compile("/deployments/(\\d+)(/.*)");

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
            renumbered(extra.arguments(), started),
            extra.secrets()));
  }

  private static Map<String, List<String>> renumbered(
      Map<String, List<String>> arguments, List<Integer> started) {
    Map<String, List<String>> kept = new TreeMap<>(Characters.CODE_POINT_ORDER);
    arguments.forEach((pointer, words) -> {
      Matcher deployment = DEPLOYMENT.matcher(pointer);
      if (!deployment.matches()) {
        kept.put(pointer, words);
      } else if (started.contains(Integer.valueOf(deployment.group(1)))) {
        kept.put(
            "/deployments/"
                + started.indexOf(Integer.valueOf(deployment.group(1)))
                + deployment.group(2),
            words);
      }
    });
    return Collections.unmodifiableMap(kept);
  }
}
