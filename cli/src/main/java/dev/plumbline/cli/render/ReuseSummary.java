package dev.plumbline.cli.render;

import static java.util.Objects.requireNonNull;

import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a plan takes from an earlier run, and why it makes the rest again. */
public final class ReuseSummary {
  private static final int MAX_REASONS = 6;

  private ReuseSummary() {}

  /** None for a plan that reuses no run. */
  public static List<String> lines(ResolvedPlan plan) {
    Reuse reuse = plan.reuse();
    if (reuse == null) {
      return List.of();
    }
    long records = plan.invocation().authored().numRecords();
    long requests = records * reuse.columns().stream().filter(Reuse.Column::asksModel).count();
    List<String> copied =
        reuse.columns().stream()
            .map(Reuse.Column::name)
            .filter(name -> reuse.copiedValues(name) > 0)
            .toList();
    List<String> lines = new ArrayList<>();
    lines.add(
        copied.isEmpty()
            ? "nothing from " + reuse.runId()
            : Words.fill(
                "{} of {} from {}: {}",
                Columns.grouped(reuse.records()),
                Columns.count(records, "record"),
                reuse.runId(),
                copied.size() == reuse.columns().size()
                    ? "all columns"
                    : Words.and(Words.quoted(copied))));
    Map<String, List<String>> made = new LinkedHashMap<>();
    reuse.columns().stream()
        .filter(column -> column.whyMade() != null)
        .forEach(column ->
            made.computeIfAbsent(requireNonNull(column.whyMade()), _ -> new ArrayList<>())
                .add(column.name()));
    made.entrySet().stream()
        .limit(MAX_REASONS)
        .forEach(each ->
            lines.add(
                Words.fill(
                    "makes {}: {}",
                    Words.and(Words.quoted(each.getValue())),
                    each.getValue().size() == 1 ? each.getKey() : plural(each.getKey()))));
    if (made.size() > MAX_REASONS) {
      lines.add(
          "`plumb plan --format json` gives "
              + Columns.count(made.size() - MAX_REASONS, "more reason"));
    }
    long filtered =
        reuse.parts().stream()
            .filter(part -> part.rule() != null)
            .mapToLong(Reuse.Part::count)
            .sum();
    if (filtered > 0) {
      lines.add("filters " + Columns.count(filtered, "record") + " by the saved values");
    }
    if (reuse.keeping().reachesTarget()) {
      lines.add("has enough rows for `keep.rows`");
    }
    if (!reuse.accepted().isEmpty()) {
      lines.add(
          "rejects its "
              + Columns.count(reuse.accepted().size(), "failed record")
              + " without another try");
    }
    Reuse.Edit edit = reuse.lastEdit();
    if (edit != null) {
      lines.add(
          Words.fill(
              "counts `{}` as changed: it has no pin, and was last touched at {}",
              edit.path(),
              edit.at()));
    }
    if (reuse.savedRequests() > 0) {
      lines.add(
          "saves "
              + (plan.keep().keepsAll()
                  ? Columns.grouped(reuse.savedRequests())
                      + " of about "
                      + Columns.count(requests, "request")
                  : Columns.count(reuse.savedRequests(), "request")));
    }
    if (!reuse.idleDeployments().isEmpty()) {
      lines.add(
          "starts no server for "
              + Words.and(
                  Words.quoted(
                      reuse.idleDeployments().stream().map(Reuse.IdleDeployment::alias).toList())));
    }
    return lines;
  }

  /** A plan gives the reason for each column alone. */
  private static String plural(String reason) {
    return reason.replaceFirst("^it ", "each ").replaceFirst("^its ", "their ");
  }
}
