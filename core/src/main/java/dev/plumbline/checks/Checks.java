package dev.plumbline.checks;

import dev.plumbline.checks.invariants.AliasChecks;
import dev.plumbline.checks.invariants.ClientChecks;
import dev.plumbline.checks.invariants.OutputChecks;
import dev.plumbline.checks.invariants.PathChecks;
import dev.plumbline.checks.invariants.PlacementChecks;
import dev.plumbline.checks.invariants.ResourceChecks;
import dev.plumbline.checks.invariants.ServerChecks;
import dev.plumbline.checks.invariants.ShardChecks;
import dev.plumbline.checks.policy.ControlCharacters;
import dev.plumbline.checks.policy.IgnoredSettings;
import dev.plumbline.checks.policy.KeepChecks;
import dev.plumbline.checks.policy.PinChecks;
import dev.plumbline.checks.policy.RejectChecks;
import dev.plumbline.checks.policy.SeedChecks;
import dev.plumbline.checks.policy.ShapingChecks;
import dev.plumbline.checks.policy.ShellVariables;
import dev.plumbline.checks.policy.TimeChecks;
import dev.plumbline.checks.policy.builder.BuilderChecks;
import dev.plumbline.checks.policy.builder.ShardableChecks;
import dev.plumbline.checks.policy.serving.ExternalChecks;
import dev.plumbline.checks.policy.serving.PoolChecks;
import dev.plumbline.checks.policy.serving.ServerPolicy;
import dev.plumbline.checks.policy.serving.SharedServerChecks;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * The rules that check a run without outside information. There are two kinds.
 *
 * <p><em>Invariants</em> are what jobs rely on in version 1 of the plan format. The reader of a
 * stored plan checks them again, so they are frozen: they may be relaxed, and never made stricter.
 * <em>Policy</em> is applied only by the compiler. Every new rule is policy, so that a new rule
 * never makes an existing run unreadable.
 */
public final class Checks {
  private sealed interface Rule {
    BiConsumer<Intent, Findings> check();
  }

  private record Invariant(BiConsumer<Intent, Findings> check) implements Rule {}

  private record Policy(BiConsumer<Intent, Findings> check) implements Rule {}

  /** Policy for a plan without pins, which data-designer-slurm may run. */
  private record WithoutPins(BiConsumer<Intent, Findings> check) implements Rule {}

  // A finding is dropped if it depends on an earlier error, so causes come before their effects.
  private static final List<Rule> IN_ORDER =
      List.of(
          new Policy(ShellVariables::check),
          new Invariant(AliasChecks::check),
          new Policy(BuilderChecks::check),
          new Invariant(ClientChecks::check),
          new Invariant(ServerChecks::check),
          new Policy(TimeChecks::check),
          new Policy(ServerPolicy::check),
          new Policy(PinChecks::check),
          new Policy(ExternalChecks::check),
          new Policy(SharedServerChecks::check),
          new WithoutPins(PoolChecks::withoutPins),
          new Policy(PoolChecks::check),
          new Invariant(ResourceChecks::check),
          new Invariant(PlacementChecks::check),
          new Policy(PoolChecks::idleGpus),
          new Policy(TimeChecks::launchDelays),
          new Policy(ShardableChecks::check),
          new WithoutPins(ShardableChecks::withoutPins),
          new Invariant(ShardChecks::check),
          new Policy(RejectChecks::check),
          new Policy(KeepChecks::check),
          new Policy(ShapingChecks::check),
          new Policy(SeedChecks::check),
          new Policy(IgnoredSettings::check),
          new Policy(ControlCharacters::check),
          new Invariant(PathChecks::check),
          new Invariant(OutputChecks::check));

  private Checks() {}

  /** For a run file. */
  public static void all(Intent intent, boolean hasPins, Findings findings) {
    run(
        IN_ORDER.stream().filter(rule -> !(hasPins && rule instanceof WithoutPins)),
        intent,
        findings);
  }

  /** For a stored plan. */
  public static void invariants(Intent intent, Findings findings) {
    run(IN_ORDER.stream().filter(Invariant.class::isInstance), intent, findings);
  }

  private static void run(Stream<Rule> rules, Intent intent, Findings findings) {
    rules.takeWhile(_ -> !findings.isFull()).forEach(rule -> rule.check().accept(intent, findings));
  }
}
