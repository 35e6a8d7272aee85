package dev.plumbline.checks;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;

/** Whether the run file and the builder agree on the seed. */
final class SeedChecks {
  private SeedChecks() {}

  static void check(Intent intent, Findings findings) {
    Builder builder = intent.builder();
    if (builder == null) {
      return;
    }
    Place bound = intent.seedPathPlace();
    Place selection = builder.seed().at("selection_strategy");
    if (intent.seedPath() != null && !builder.seed().isSet()) {
      findings
          .report(
              Code.SEED_UNUSED,
              bound,
              "there is a `seed_path`, but the builder has no `seed_config` to use it")
          .showing(builder.body(), "this is the builder")
          .given(builder.seed())
          .help("add a `seed_config` to the builder, or remove `seed_path`");
    } else if (intent.seedPath() != null && selection.isSet()) {
      findings
          .report(
              Code.SEED_SELECTION_LOST,
              selection,
              "`selection_strategy` would be discarded, because the run binds the whole seed file")
          .beside(bound, "the seed is bound here")
          .help(
              "remove `seed_path` to keep the selection, or put the wanted rows in a file of their own");
    }
    Located<String> own = intent.buildersOwnSeed().orElse(null);
    if (own != null
        && builder.seedIsOnDisk()
        && !own.value().startsWith("/")
        && intent.buildersOwnSeedPath().isEmpty()) {
      findings
          .report(
              Code.SEED_RELATIVE,
              own.place(),
              "this seed path is relative, and the job will not run in this folder")
          .given(bound, intent.sourceRoot().place())
          .help("write the whole path from `/`, or set `invocation.input_bindings.seed_path`");
    }
  }
}
