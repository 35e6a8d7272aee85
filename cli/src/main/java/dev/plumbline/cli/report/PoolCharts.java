package dev.plumbline.cli.report;

import static java.util.Objects.requireNonNull;

import dev.plumbline.history.AttemptHistory;
import dev.plumbline.history.History;
import dev.plumbline.journal.Turn;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.pool.Seat;
import dev.plumbline.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Draws which model held which GPU of each pool when, in the longest attempt. */
final class PoolCharts {
  private static final int COLOURS = 6;
  private static final int MOST_NAMED_LANES = 16;

  private PoolCharts() {}

  static List<Page.Section> of(History history) {
    return history.attemptHistories().stream()
        .filter(attempt -> attempt.account() != null && !attempt.account().turns().isEmpty())
        .max(Comparator.comparingDouble(AttemptHistory::seconds))
        .stream()
        .flatMap(attempt ->
            Seat.pools(history.plan().deployments()).stream()
                .map(members -> section(members, attempt)))
        .toList();
  }

  private static Page.Section section(List<ResolvedDeployment> members, AttemptHistory attempt) {
    List<String> aliases = members.stream().map(member -> member.authored().modelAlias()).toList();
    List<Turn> turns =
        requireNonNull(attempt.account()).turns().stream()
            .filter(turn -> aliases.contains(turn.alias()))
            .toList();
    int lanes = Seat.of(members.getFirst()).stream().mapToInt(seat -> seat.gpus().size()).sum();
    Chart chart =
        Chart.of(
            Chart.Axis.ofTime(
                "time since the start of the job",
                turns.stream().mapToLong(Turn::ended).max().orElse(0) / 1000.0),
            Chart.Axis.ofLanes(lanes),
            24 * Math.min(lanes, MOST_NAMED_LANES),
            Stream.concat(
                    aliases.stream()
                        .map(alias -> new Chart.Key("c" + aliases.indexOf(alias) % COLOURS, alias)),
                    Stream.of(new Chart.Key("waiting", "loading")))
                .toArray(Chart.Key[]::new));
    for (int gpu = 0; gpu < lanes; gpu += Math.ceilDiv(lanes, MOST_NAMED_LANES)) {
      chart.name(
          lanes - gpu - 0.5, (members.getFirst().gpusPerNode() == 0 ? "place " : "GPU ") + gpu);
    }
    for (Turn turn : turns) {
      for (int gpu : turn.gpus()) {
        double top = lanes - gpu - 0.15;
        chart.box(
            "waiting",
            turn.started() / 1000.0,
            turn.ready() / 1000.0,
            top - 0.7,
            top,
            turn.alias() + " loads");
        chart.box(
            "c" + aliases.indexOf(turn.alias()) % COLOURS,
            turn.ready() / 1000.0,
            turn.ended() / 1000.0,
            top - 0.7,
            top,
            turn.alias() + ", " + Words.duration((turn.ended() - turn.ready()) / 1000));
      }
    }
    return new Page.Section(
        "Turns in the pool \"" + members.getFirst().authored().resources().pool() + "\"",
        "The longest job: attempt " + attempt.ordinal() + " of shard " + attempt.shard() + ".",
        chart,
        null);
  }
}
