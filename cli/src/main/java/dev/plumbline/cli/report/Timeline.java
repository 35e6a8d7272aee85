package dev.plumbline.cli.report;

import static dev.plumbline.cli.render.Columns.grouped;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.history.History;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A timeline of each shard's attempts. In a large run, neighbouring shards share a lane. */
final class Timeline {
  private static final int MAX_LANES = 200;
  private static final int MAX_LABELS = 10;

  /** Later phases are drawn over earlier phases, so that no failure is hidden. */
  private enum Phase {
    WAITING,
    STARTING,
    GENERATING,
    FAILED
  }

  private record Stretch(Phase phase, int lane, double from, double to) {}

  private Timeline() {}

  static Chart of(History history) {
    int shards = history.plan().shards().size();
    int perLane = Math.ceilDiv(shards, MAX_LANES);
    int lanes = Math.ceilDiv(shards, perLane);
    Chart chart =
        Chart.of(
            Chart.Axis.ofTime(history.seconds()),
            Chart.Axis.ofLanes(lanes),
            Math.min(26 * lanes, 400),
            Stream.of(Phase.values())
                .map(phase ->
                    new Chart.Key(
                        Words.of(phase),
                        phase == Phase.FAILED ? "an attempt that failed" : Words.of(phase)))
                .toArray(Chart.Key[]::new));
    Timestamp start = history.start().orElseThrow();
    double gap = lanes > 50 ? 0 : 0.15;
    for (Stretch each :
        joined(
            history.attemptHistories().stream()
                .flatMap(attempt -> stretches(attempt, attempt.shard() / perLane, start)))) {
      int first = each.lane * perLane;
      String who =
          perLane == 1
              ? "shard " + first
              : "shards " + first + " to " + (Math.min(shards, first + perLane) - 1);
      chart.box(
          Words.of(each.phase),
          each.from,
          each.to,
          lanes - each.lane - 1 + gap,
          lanes - each.lane - gap,
          who
              + ": "
              + Words.of(each.phase)
              + ", "
              + Words.duration(Math.round(each.to - each.from)));
    }
    for (int lane = 0; lane < lanes; lane += Math.ceilDiv(lanes, MAX_LABELS)) {
      chart.name(lanes - lane - 0.5, "shard " + grouped(lane * perLane));
    }
    return chart;
  }

  private static Stream<Stretch> stretches(AttemptHistory attempt, int lane, Timestamp start) {
    double ended = attempt.ended().secondsSince(start);
    double started = ended - attempt.seconds();
    double ready = Math.min(ended, started + attempt.startUpSeconds());
    Stretch waiting =
        new Stretch(Phase.WAITING, lane, attempt.submitted().secondsSince(start), started);
    if (attempt.hasFailed()) {
      return Stream.of(waiting, new Stretch(Phase.FAILED, lane, started, ended));
    }
    // A winning attempt generated rows, even if it did not record when generation started.
    boolean hasNoStartTime =
        attempt.progress() == null && attempt.state() == AttemptManifest.State.SUCCEEDED;
    return Stream.of(
            waiting,
            new Stretch(Phase.STARTING, lane, started, hasNoStartTime ? started : ready),
            new Stretch(Phase.GENERATING, lane, hasNoStartTime ? started : ready, ended))
        .filter(each -> each.to > each.from);
  }

  private static List<Stretch> joined(Stream<Stretch> stretches) {
    List<Stretch> joined = new ArrayList<>();
    for (Stretch next :
        stretches
            .sorted(
                Comparator.comparing(Stretch::phase)
                    .thenComparingInt(Stretch::lane)
                    .thenComparingDouble(Stretch::from))
            .toList()) {
      Stretch last = joined.isEmpty() ? null : joined.getLast();
      if (last != null
          && last.phase == next.phase
          && last.lane == next.lane
          && next.from <= last.to) {
        joined.set(
            joined.size() - 1,
            new Stretch(last.phase, last.lane, last.from, Math.max(last.to, next.to)));
      } else {
        joined.add(next);
      }
    }
    return joined;
  }
}
