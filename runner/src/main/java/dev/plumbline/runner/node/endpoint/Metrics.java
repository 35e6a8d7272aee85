package dev.plumbline.runner.node.endpoint;

import dev.plumbline.config.ServerType;
import dev.plumbline.pace.CacheCounts;
import dev.plumbline.pace.ServerLoad;
import dev.plumbline.servers.ServerKind;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a server's {@code /metrics} page says, in Prometheus's text format. */
record Metrics(ServerLoad load, double progress) {
  /** A command may start any of the known servers, so the names of all of them are looked for. */
  private static final Map<String, ServerKind.Metric> KNOWN =
      Stream.of(ServerType.values())
          .flatMap(type -> ServerKind.of(type).metrics().entrySet().stream())
          .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

  private static final Pattern SAMPLE =
      Pattern.compile(
          "([\\w:]++)(?:\\{.*})? +([0-9]+(?:\\.[0-9]*)?(?:[eE][-+]?[0-9]{1,2})?)(?: .*)?");

  /** Empty if the page does not have the length of the server's queue. */
  static Optional<Metrics> read(String page) {
    Map<ServerKind.Metric, DoubleSummaryStatistics> samples =
        new EnumMap<>(ServerKind.Metric.class);
    page.lines()
        .filter(line -> KNOWN.keySet().stream().anyMatch(line::startsWith))
        .map(SAMPLE::matcher)
        .filter(sample -> sample.matches() && KNOWN.containsKey(sample.group(1)))
        .forEach(sample ->
            samples
                .computeIfAbsent(KNOWN.get(sample.group(1)), _ -> new DoubleSummaryStatistics())
                .accept(Double.parseDouble(sample.group(2))));
    // A data-parallel server has one sample of each metric for each of its ranks.
    Function<ServerKind.Metric, DoubleSummaryStatistics> of =
        metric -> samples.getOrDefault(metric, new DoubleSummaryStatistics());
    return Optional.of(
            new Metrics(
                new ServerLoad(
                    (long) of.apply(ServerKind.Metric.RUNNING).getSum(),
                    (long) of.apply(ServerKind.Metric.WAITING).getSum(),
                    Math.min(1, of.apply(ServerKind.Metric.CACHE_USE).getAverage()),
                    new CacheCounts(
                        (long) of.apply(ServerKind.Metric.PREEMPTIONS).getSum(),
                        (long) of.apply(ServerKind.Metric.PROMPT_TOKENS).getSum(),
                        (long) of.apply(ServerKind.Metric.CACHED_TOKENS).getSum(),
                        0)),
                of.apply(ServerKind.Metric.PROGRESS).getSum()))
        .filter(_ -> samples.containsKey(ServerKind.Metric.WAITING));
  }
}
