package dev.plumbline.cli.render;

import dev.plumbline.document.Node;
import dev.plumbline.history.Bottleneck;
import dev.plumbline.history.History;
import dev.plumbline.history.ModelUse;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one alias's time went, with the same words and fields wherever it is shown. */
public record ModelSummary(ModelUse use, Bottleneck bottleneck) {
  private static final double MOST_OF_THE_TIME = 0.8;

  public static List<ModelSummary> of(History history) {
    List<ModelUse> all = ModelUse.of(history);
    return all.stream()
        .map(use -> new ModelSummary(use, Bottleneck.of(use, all, history.plan())))
        .toList();
  }

  List<String> lines() {
    ModelUse.GpuHours hours = use.gpuHours();
    List<String> lines = new ArrayList<>();
    lines.add(
        Words.fill(
            "{}: {}, {} tokens a second in each job",
            use.alias(),
            busy(),
            Columns.rounded(use.tokensPerSecond())));
    if (hours.loading() + hours.generating() > 0) {
      lines.add(
          Words.fill(
              "GPU-hours: {} loading, {} generating, {} idle",
              Columns.rounded(hours.loading()),
              Columns.rounded(hours.generating()),
              Columns.rounded(hours.idle())));
    }
    lines.add("limited by " + limit());
    return lines;
  }

  public String busy() {
    return use.isMeasured()
        ? percent(use.busy()) + " busy"
        : "requests open " + percent(use.busy()) + " of the time";
  }

  public String limit() {
    // A short job spends much of its time starting and ending.
    String share =
        use.limitShare() < MOST_OF_THE_TIME
            ? " (" + percent(use.limitShare()) + " of the time)"
            : "";
    return bottleneck.cause()
        + share
        + (bottleneck.advice() == null ? "" : "; " + bottleneck.advice());
  }

  Node json() {
    ModelUse.GpuHours hours = use.gpuHours();
    return Node.Mapping.EMPTY
        .with("alias", use.alias())
        .with("busy", use.isMeasured() ? Node.of(use.busy()) : Node.Null.VALUE)
        .with("tokens_per_second", Node.of(use.tokensPerSecond()))
        .with("open_requests", Node.of(use.openRequests()))
        .with(
            "gpu_hours",
            Node.Mapping.EMPTY
                .with("loading", Node.of(hours.loading()))
                .with("generating", Node.of(hours.generating()))
                .with("idle", Node.of(hours.idle())))
        .with("limit", Words.of(use.limit().limit()))
        .with("limit_share", Node.of(use.limitShare()))
        .with("waits_for", textOrNull(use.limit().alias()))
        .with("advice", textOrNull(bottleneck.advice()));
  }

  private static Node textOrNull(@Nullable String text) {
    return text == null ? Node.Null.VALUE : Node.of(text);
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }
}
