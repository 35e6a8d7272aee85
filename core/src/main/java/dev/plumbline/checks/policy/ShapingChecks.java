package dev.plumbline.checks.policy;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Output;
import dev.plumbline.config.Shaping;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Optional;

/** Whether the splits and the card can be made. The worker tries the templates. */
public final class ShapingChecks {
  /** {@code datasets} reserves the first, and files without a split start with the second. */
  private static final List<String> NO_SPLITS = List.of("all", "part");

  private ShapingChecks() {}

  public static void check(Intent intent, Findings findings) {
    Located<Output> output = intent.output();
    if (output == null) {
      return;
    }
    Shaping shaping = intent.shaping();
    for (String name : shaping.splits().keySet()) {
      if (name.equals(Shaping.TRAIN)) {
        findings
            .report(
                Code.OUTPUT_SHAPE,
                output.at("splits", name),
                "`train` takes no share, since it has all the other rows")
            .atKey()
            .help("remove it");
      } else if (NO_SPLITS.contains(name)) {
        findings
            .report(
                Code.OUTPUT_SHAPE,
                output.at("splits", name),
                "a split cannot have the name `{}`",
                name)
            .atKey()
            .help("choose another, such as `test`");
      }
    }
    if (shaping.splits().values().stream().mapToDouble(share -> share).sum() > 1 - 1e-9) {
      findings
          .report(Code.OUTPUT_SHAPE, output.at("splits"), "these shares leave no rows for `train`")
          .given(output.at("splits"))
          .help("lower them, so that their sum is below 1");
    }
    if (shaping.splits().isEmpty() && !shaping.splitBy().isEmpty()) {
      findings
          .report(
              Code.OUTPUT_SHAPE,
              output.at("split_by"),
              "there is a `split_by`, but there are no `splits`")
          .atKey()
          .given(output.at("splits"))
          .help("add `splits: {}`, or remove this key", "{test: 0.05}");
    }
    if (output.value().layout() == Output.Layout.FLAT
        && !shaping.card().equals(Shaping.Card.NONE)) {
      findings
          .report(Code.OUTPUT_SHAPE, output.at("card"), "the layout `flat` has no dataset card")
          .beside(output.at("layout"), "the layout is set here")
          .help("write `layout: hub`");
    }
  }

  /** {@code origin} is what the lock has for a run that leaves {@code split_by} to its default. */
  public static void splitBy(
      Intent intent, Located<Optional<List<String>>> origin, Findings findings) {
    if (intent.shaping().lacksSplitBy() && origin.value().isEmpty()) {
      findings
          .report(
              Code.OUTPUT_SHAPE,
              requireNonNull(intent.output()).at("splits"),
              "the lock does not say which columns the first seed has, so it is not known which rows belong together")
          .given(origin.place())
          .help(
              "set `split_by` to a column such as the document's id; or, for a seed on disk, run `plumb lock`");
    }
  }
}
