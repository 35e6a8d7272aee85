package dev.plumbline.cli.render;

import static java.util.Objects.requireNonNull;

import dev.plumbline.document.Node;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.history.Bottleneck;
import dev.plumbline.history.History;
import dev.plumbline.history.ModelUse;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where one alias's time went, with the same words and fields wherever it is shown. */
public record ModelSummary(ModelUse use, Bottleneck bottleneck, History history) {
  private static final double MOST_OF_THE_TIME = 0.8;
  private static final int MOST_GPUS_NAMED = 8;

  public static List<ModelSummary> of(History history) {
    List<ModelUse> all = ModelUse.of(history);
    return all.stream()
        .map(use -> new ModelSummary(use, Bottleneck.of(use, all, history.plan()), history))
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
    cache().ifPresent(lines::add);
    if (!use.turns().isEmpty()) {
      lines.add(
          Words.fill(
              "held {} in its pool, with {}", held(), Words.count(use.turns().size(), "start")));
    }
    lines.add("limited by " + limit());
    return lines;
  }

  /** Empty if its servers do not report their caches. */
  public Optional<String> cache() {
    String preemptions = Words.count(use.preemptions(), "preemption");
    return use.cachedShare() != null
        ? Optional.of(percent(use.cachedShare()) + " of prompt tokens cached, " + preemptions)
        : Optional.of(preemptions).filter(_ -> use.preemptions() > 0);
  }

  /** Such as "GPUs 0 and 1 for 2h and GPU 2 for 20m". */
  private String held() {
    Map<Integer, Long> millis = new TreeMap<>();
    use.turns()
        .forEach(turn ->
            turn.gpus()
                .forEach(gpu -> millis.merge(gpu, turn.ended() - turn.started(), Long::sum)));
    String unit = requireNonNull(use.deployment()).gpusPerNode() == 0 ? "place" : "GPU";
    if (millis.size() > MOST_GPUS_NAMED) {
      long mean = millis.values().stream().mapToLong(each -> each / 1000).sum() / millis.size();
      return Words.count(millis.size(), unit) + " for " + Words.duration(mean) + " each on average";
    }
    Map<String, List<Integer>> byTime =
        millis.keySet().stream()
            .collect(
                Collectors.groupingBy(
                    gpu -> Words.duration(requireNonNull(millis.get(gpu)) / 1000),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return Words.and(
        byTime.entrySet().stream()
            .map(each ->
                unit
                    + (each.getValue().size() > 1 ? "s " : " ")
                    + Words.and(each.getValue())
                    + " for "
                    + each.getKey())
            .toList());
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
        .with(
            "cached_prompt_share",
            use.cachedShare() == null ? Node.Null.VALUE : Node.of(use.cachedShare()))
        .with("preemptions", Node.of(use.preemptions()))
        .with(
            "turns",
            Node.of(
                history.attemptHistories().stream().flatMap(this::turns).toList(), turn -> turn))
        .with("limit", Words.of(use.limit().limit()))
        .with("limit_share", Node.of(use.limitShare()))
        .with("waits_for", textOrNull(use.limit().alias()))
        .with("advice", textOrNull(bottleneck.advice()));
  }

  private Stream<Node> turns(AttemptHistory attempt) {
    return Stream.ofNullable(attempt.account())
        .flatMap(account -> account.turns().stream())
        .filter(turn -> turn.alias().equals(use.alias()))
        .map(turn ->
            Node.Mapping.EMPTY
                .with("shard", Node.of(attempt.shard()))
                .with("attempt", Node.of(attempt.ordinal()))
                .with("gpus", Node.of(turn.gpus(), gpu -> Node.of(gpu)))
                .with("started", Node.of(turn.started() / 1000.0))
                .with("ready", Node.of(turn.ready() / 1000.0))
                .with("ended", Node.of(turn.ended() / 1000.0)));
  }

  private static Node textOrNull(@Nullable String text) {
    return text == null ? Node.Null.VALUE : Node.of(text);
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }
}
