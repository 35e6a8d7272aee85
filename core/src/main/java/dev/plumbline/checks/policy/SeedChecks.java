package dev.plumbline.checks.policy;

import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;

/** Whether the run file and the builder agree on the seed. */
public final class SeedChecks {
  private SeedChecks() {}

  public static void check(Intent intent, Findings findings) {
    Builder builder = intent.builder();
    if (builder == null) {
      return;
    }
    Place bound = intent.seedPathPlace();
    Place selection = selection(intent);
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
    if (intent.invocation().value().recordsPerSeedRow() != null && !builder.seed().isSet()) {
      findings
          .report(
              Code.SEED_MISSING,
              intent.invocation().at(Invocation.PER_SEED_ROW),
              "`records_per_seed_row` needs a seed, but the builder has no `seed_config`")
          .atKey()
          .given(builder.seed(), bound)
          .help("add a `seed_config` to the builder, or remove this key and set `num_records`");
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

  /** Checks that the seed has the rows that the builder selects, and returns their number. */
  public static long rows(Intent intent, Place seed, long rows, Findings findings) {
    Place end = selection(intent).at("end");
    if (end.isSet() && number(end) >= rows) {
      findings
          .report(
              Code.SEED_RANGE,
              end,
              "the selection ends at row {}, but the seed's last row is {}",
              number(end),
              rows - 1)
          .beside(seed, "this is the seed")
          .help("lower `end`: rows count from 0, and the end is included");
    }
    long selected = selected(intent, rows);
    Invocation invocation = intent.invocation().value();
    long each = invocation.recordsPerSeedRow() == null ? 1 : invocation.recordsPerSeedRow();
    if (each > 1 && selected > 1 && invocation.numRecords() == selected) {
      findings
          .report(
              Code.SEED_DOUBTFUL,
              intent.invocation().at("num_records"),
              "with {} records for each seed row, these {} records use only {} of the seed's {} rows",
              each,
              selected,
              Math.ceilDiv(selected, each),
              selected)
          .beside(intent.invocation().at(Invocation.PER_SEED_ROW), "this is set too")
          .help("remove `num_records` to use every row");
    }
    return selected;
  }

  /** How many of a table's rows the builder selects. */
  static long selected(Intent intent, long rows) {
    Place selection = selection(intent);
    if (selection.at("end").isSet()) {
      return number(selection.at("end")) - number(selection.at("start")) + 1;
    }
    long blocks = number(selection.at("num_partitions"));
    return blocks > 0
        ? rows / blocks + (number(selection.at("index")) == blocks - 1 ? rows % blocks : 0)
        : rows;
  }

  private static Place selection(Intent intent) {
    return intent.builder() == null
        ? Place.nowhere()
        : intent.builder().seed().at("selection_strategy");
  }

  private static long number(Place place) {
    return place.node() instanceof Node.Int number ? (long) number.value().doubleValue() : 0;
  }
}
