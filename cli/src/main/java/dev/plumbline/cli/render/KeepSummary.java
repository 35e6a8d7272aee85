package dev.plumbline.cli.render;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Tally;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code keep} asks for and what it has done, with the same words and fields wherever they are
 * shown.
 */
public final class KeepSummary {
  private KeepSummary() {}

  /** One rule, and the records that it has removed. */
  public record Removal(Keep.Rule rule, long records, double share) {
    public String percent() {
      return Columns.rounded(100 * share) + "%";
    }
  }

  /** {@code share} is of all the records that have been judged. */
  public static List<Removal> removals(Keep keep, Tally tally) {
    double judged = Math.max(1, tally.judged());
    return keep.rules().stream()
        .map(rule -> {
          long records = tally.filtered().getOrDefault(rule.name(), 0L);
          return new Removal(rule, records, records / judged);
        })
        .toList();
  }

  /** Empty until a record is filtered. */
  public static List<String> lines(Keep keep, Tally tally) {
    long filtered = tally.filteredRecords();
    return filtered == 0
        ? List.of()
        : Stream.concat(
                Stream.of(
                    Words.fill(
                        "{} of {}, so {}% pass",
                        Columns.grouped(filtered),
                        Columns.count(tally.judged(), "record"),
                        Columns.rounded(100 - 100.0 * filtered / tally.judged()))),
                removals(keep, tally).stream()
                    .map(each ->
                        Words.fill("{} by {}", Columns.grouped(each.records), each.rule.text())))
            .toList();
  }

  static Node json(Keep keep, Tally tally) {
    return Node.of(
        removals(keep, tally),
        each -> json(keep, each.rule.name()).with("rows", Node.of(each.records)));
  }

  static Node.Mapping json(Keep keep, String rule) {
    return Node.Mapping.EMPTY.with("rule", rule).with("text", keep.textOf(rule));
  }

  /** For a plan. */
  static List<String> asked(ResolvedPlan plan) {
    Keep keep = plan.keep();
    List<String> lines = new ArrayList<>();
    if (keep.rows() != null) {
      lines.add(
          "exactly " + Columns.count(keep.rows(), "row") + "; the records above are the budget");
    }
    keep.rules().forEach(rule -> lines.add(Words.fill("if {}", rule.text())));
    if (keep.tries() > 1) {
      lines.add("a record gets up to " + keep.tries() + " tries");
    }
    return lines;
  }
}
