package dev.plumbline.checks.policy;

import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.CountedSeed;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import java.util.Optional;

/** Gives a run without {@code num_records} the number that its seed makes. */
public final class RecordCount {
  private RecordCount() {}

  /** A number that is not known gets a placeholder, and is marked invalid. */
  public static Intent settle(Intent intent, ObservedEnvironment observed, Findings findings) {
    Invocation invocation = intent.invocation().value();
    if (!invocation.leavesCountToSeed()) {
      return intent;
    }
    Builder builder = intent.builder();
    // Other rules report a run without a builder or without a seed.
    Optional<Long> records =
        builder == null || !builder.seed().isSet() || !findings.isValid(key(intent))
            ? Optional.empty()
            : count(intent, builder, observed, findings);
    if (records.isEmpty()) {
      findings.markInvalid(intent.invocation().at("num_records"));
    }
    return intent.with(invocation.withRecords(records.orElse(1L)), null);
  }

  private static Optional<Long> count(
      Intent intent, Builder builder, ObservedEnvironment observed, Findings findings) {
    int uses = intent.invocation().value().seedRowUses();
    Long rows =
        Optional.ofNullable(observed.countedSeed())
            .filter(counted -> counted.configSha256().equals(builder.seedDigest()))
            .map(CountedSeed::rows)
            .or(() -> observed.tableRows(intent).map(all -> SeedChecks.selected(intent, all)))
            .orElse(null);
    if (rows != null && rows > 0 && rows <= Long.MAX_VALUE / uses) {
      return Optional.of(rows * uses);
    }
    if (rows != null) {
      refuse(
          intent,
          builder,
          findings,
          rows > 0 ? "it has too many rows" : "the builder selects none of its rows",
          "correct the seed's `selection_strategy`");
    } else if (intent.seedPath() == null && intent.buildersOwnSeed().isEmpty()) {
      refuse(intent, builder, findings, "it has no path, and so no pin", "set `num_records`");
    } else if (observed.isFinal() && intent.usedSeedKey().isPresent()) {
      refuse(
          intent,
          builder,
          findings,
          "the lock does not have the number of its rows",
          "run `plumb lock`, or set `num_records`");
    }
    return Optional.empty();
  }

  private static void refuse(
      Intent intent, Builder builder, Findings findings, String cause, String fix) {
    findings
        .report(
            Code.SEED_UNCOUNTED,
            key(intent),
            "`num_records` cannot follow from the seed: {}",
            cause)
        .atKey()
        .beside(builder.seed(), "this is the seed")
        .given(intent.seedPathPlace())
        .help("{}", fix);
  }

  private static Place key(Intent intent) {
    return intent.invocation().at(Invocation.PER_SEED_ROW);
  }
}
