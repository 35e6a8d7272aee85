package dev.plumbline.cli.render;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.Tally;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Account;
import dev.plumbline.preview.Forecast;
import dev.plumbline.preview.PreviewReply;
import dev.plumbline.runner.preview.Previewer;
import dev.plumbline.text.Words;
import dev.plumbline.wire.AnswerSize;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * A preview's rows, what failed or was cut, and what that means for the whole run. {@code stop} is
 * the command that ends kept servers.
 */
public record PreviewSummary(Previewer.Preview preview, String stop, Instant now) {
  public String text() {
    PreviewReply reply = preview.reply();
    Forecast forecast = preview.forecast();
    List<List<String>> table = new ArrayList<>();
    table.add(
        List.of(
            "Rows",
            preview.rows().rows().size()
                + " of "
                + (preview.rows().rows().size()
                    + preview.filtered().shown().rows().size()
                    + reply.rejects().size())));
    List<String> filtered =
        KeepSummary.lines(
            preview.keep(),
            new Tally(preview.rows().rows().size(), reply.removed().counts(), 0, 0));
    filtered.forEach(
        line -> table.add(List.of(line.equals(filtered.getFirst()) ? "Filtered" : "", line)));
    reply
        .remade()
        .forEach(each ->
            table.add(
                List.of(
                    "Retried",
                    Words.fill(
                        "`{}` {}: {}",
                        each.column(),
                        Words.count(each.rows(), "time"),
                        each.example()))));
    if (forecast.requests() > 0 && !preview.rows().rows().isEmpty()) {
      table.add(
          List.of(
              "Whole run",
              Words.fill(
                  "about {}, {} and {} for {}",
                  Columns.count(forecast.requests(), "request"),
                  Columns.count(forecast.promptTokens(), "prompt token"),
                  Columns.count(forecast.outputTokens(), "output token"),
                  Columns.count(forecast.records(), "record")
                      + (preview.keep().keepsAll()
                          ? ""
                          : ", which give " + Columns.count(forecast.rows(), "row")))));
    }
    forecast
        .budget()
        .ifPresent(records ->
            table.add(
                List.of(
                    "Budget",
                    Words.fill(
                        "`num_records: {}` is likely to give {}; more records in the preview make this surer",
                        records,
                        Columns.count(requireNonNull(preview.keep().rows()), "row")))));
    forecast.warnings().forEach(each -> table.add(List.of("Warning", each.message())));
    if (!reply.pendingProcessors().isEmpty()) {
      table.add(
          List.of(
              "Not run",
              Words.and(Words.quoted(reply.pendingProcessors()))
                  + ", since a preview has no whole dataset to process"));
    }
    preview.files().ifPresent(folder -> table.add(List.of("Files", folder.toString())));
    servers().forEach(line -> table.add(List.of("Servers", line)));
    return RowText.of(preview.rows(), this::cutColumns)
        + RowText.of(preview.filtered(), preview.keep())
        + RowText.of(reply.rejects())
        + Columns.table(table);
  }

  private List<String> servers() {
    List<String> lines = new ArrayList<>();
    if (preview.servers() == Previewer.Origin.REPLACED) {
      lines.add("started again, since a deployment or its set-up has changed");
    }
    if (preview.keptUntil().isPresent()) {
      lines.add(
          Words.fill(
              "kept for {}; each preview renews that, up to the job's time limit; `{}` ends them",
              left(preview.keptUntil().get(), now),
              stop));
    } else if (preview.servers().isNew()) {
      lines.add("stopped; with `--keep 20m`, the next preview need not start them");
    }
    return lines;
  }

  public Node json() {
    PreviewReply reply = preview.reply();
    Forecast forecast = preview.forecast();
    return RowText.json(preview.rows())
        .with("filtered", RowText.json(preview.filtered(), preview.keep()))
        .with("rejects", Node.of(reply.rejects(), Reject.SHAPE::write))
        .with("remade", Node.of(reply.remade(), Account.Remade.SHAPE::write))
        .with(
            "cut",
            Node.of(
                reply.cut(),
                each ->
                    Node.Mapping.EMPTY
                        .with("record", Node.of(each.record()))
                        .with("column", each.column())))
        .with(
            "estimate",
            Node.Mapping.EMPTY
                .with("records", Node.of(forecast.records()))
                .with("rows", Node.of(forecast.rows()))
                .with(
                    "budget",
                    forecast.budget().isPresent()
                        ? Node.of(forecast.budget().getAsLong())
                        : Node.Null.VALUE)
                .with("requests", Node.of(forecast.requests()))
                .with("prompt_tokens", Node.of(forecast.promptTokens()))
                .with("output_tokens", Node.of(forecast.outputTokens())))
        .with(
            "warnings",
            Node.of(
                forecast.warnings(),
                each ->
                    Node.Mapping.EMPTY.with("kind", each.kind()).with("message", each.message())))
        .with("pending_processors", Node.of(reply.pendingProcessors(), Node::of))
        .with(
            "files",
            preview.files().map(folder -> Node.of(folder.toString())).orElse(Node.Null.VALUE))
        .with("started_servers", Node.of(preview.servers().isNew()))
        .with(
            "kept_until", preview.keptUntil().map(Timestamp.SHAPE::write).orElse(Node.Null.VALUE));
  }

  /** In whole minutes, unless it is short. */
  static String left(Timestamp end, Instant now) {
    long seconds = Math.max(1, Math.round(end.secondsSince(new Timestamp(now))));
    return Words.duration(seconds < 120 ? seconds : Math.round(seconds / 60.0) * 60);
  }

  private String cutColumns(long record) {
    List<String> columns =
        preview.reply().cut().stream()
            .filter(each -> each.record() == record)
            .map(AnswerSize::column)
            .toList();
    return columns.isEmpty() ? "" : " (cut short: " + String.join(", ", columns) + ")";
  }
}
