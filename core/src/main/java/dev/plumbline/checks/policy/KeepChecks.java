package dev.plumbline.checks.policy;

import dev.plumbline.config.Keep;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;

/** What can be said of {@code keep} without Python. The rehearsal tries the rules themselves. */
public final class KeepChecks {
  private KeepChecks() {}

  public static void check(Intent intent, Findings findings) {
    Located<Keep> keep = intent.keep();
    target(intent, findings);
    for (Located<String> condition : keep.items("where", Keep::where)) {
      if (!condition.value().contains("{{") && !condition.value().contains("{%")) {
        findings
            .report(
                Code.KEEP_RULE,
                itemOf(condition, keep.at("where")),
                "this is plain text, and a condition is a template")
            .help("put it in double braces and quotes, such as `\"{{ lint.is_valid }}\"`");
      }
    }
    if (keep.value().tries() > 1 && keep.value().ownRules().isEmpty()) {
      findings
          .report(
              Code.KEEP_RULE,
              keep.at("tries"),
              "a record is tried again only if it fails `where` or `not_in`, and there is no such rule")
          .given(keep.at("where"), keep.at("not_in"))
          .help(
              "add a rule, or remove `tries`; for more rows in spite of duplicates, set `keep.rows`");
    }
  }

  /** A single value may stand in place of its list. */
  private static Place itemOf(Located<?> item, Place list) {
    return item.place().isSet() ? item.place() : list;
  }

  private static void target(Intent intent, Findings findings) {
    Keep keep = intent.keep().value();
    Long rows = keep.rows();
    long records = intent.invocation().value().numRecords();
    int shards = intent.arrayTasks().value().count();
    Place place = intent.keep().at("rows");
    if (rows != null
        && (rows > records || (rows == records && !keep.rules().isEmpty() && keep.tries() == 1))) {
      findings
          .report(
              Code.KEEP_ROWS,
              place,
              rows > records
                  ? "{} cannot come from a budget of {}"
                  : "{} from a budget of {} leave no record for the rules to filter",
              Words.count(rows, "row"),
              Words.count(records, "record"))
          .beside(intent.invocation().at("num_records"), "this is the budget")
          .help(
              "raise `invocation.num_records`; a record that is not needed costs nothing, and `plumb preview` estimates how many are");
    } else if (rows != null && rows < shards) {
      findings
          .report(
              Code.KEEP_ROWS,
              place,
              "{} would leave some of the {} shards without work",
              Words.count(rows, "row"),
              shards)
          .beside(intent.arrayTasks().at("count"), "the shards are set here")
          .help("use fewer shards");
    }
  }
}
