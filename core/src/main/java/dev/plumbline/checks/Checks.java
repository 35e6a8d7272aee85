package dev.plumbline.checks;

import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import java.util.List;
import java.util.function.BiConsumer;

/** Runs the rules that a run file and a stored plan must both obey. */
public final class Checks {
  // A finding is dropped if it rests on an earlier error, so causes come before their effects.
  private static final List<BiConsumer<Intent, Findings>> IN_ORDER =
      List.of(
          SecretChecks::check,
          AliasChecks::check,
          BuilderChecks::check,
          ClientChecks::check,
          ServerChecks::check,
          TimeChecks::check,
          VllmChecks::check,
          ResourceChecks::check,
          PlacementChecks::check,
          ShardChecks::check,
          SeedChecks::check,
          PathChecks::check,
          OutputChecks::check);

  private Checks() {}

  public static void run(Intent intent, Findings findings) {
    for (BiConsumer<Intent, Findings> check : IN_ORDER) {
      if (!findings.isFull()) {
        check.accept(intent, findings);
      }
    }
  }
}
