package dev.plumbline.checks.policy.cluster;

import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Limit;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.JobLimits;
import dev.plumbline.resolve.Slot;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks whether a single job exceeds a limit, in which case waiting would not help. */
final class LimitRules {
  private LimitRules() {}

  static Optional<Objection> objection(Intent intent, JobLimits.Bound bound) {
    Limit limit = bound.limit();
    String name = "`" + limit.kind().slurmName() + "`";
    return switch (limit.kind()) {
      case MAX_WALL ->
          time(intent, limit.value(), "the " + name + " of " + bound.owner() + " allows");
      case MAX_JOBS, GROUP_JOBS, MAX_SUBMIT, MAX_SUBMIT_PER_ACCOUNT, GROUP_SUBMIT ->
          Optional.of(
                  new Objection(
                      Code.CLUSTER_LIMIT,
                      intent.placeOfOption("qos"),
                      bound.owner() + " allows no job: its " + name + " is 0",
                      "use another QOS or account"))
              .filter(_ -> limit.value() == 0);
      case MAX_TRES_PER_JOB,
          MAX_TRES_PER_NODE,
          MAX_TRES_PER_USER,
          MAX_TRES_PER_ACCOUNT,
          MAX_TRES_MINUTES,
          GROUP_TRES,
          MIN_TRES ->
          Stream.concat(
                  Demand.of(intent).stream(),
                  Stream.of(new Demand("node", 1, placeOfNodes(intent, 0), _ -> 1)))
              .filter(demand -> demand.countsAs(limit.resource()))
              .findFirst()
              .flatMap(demand ->
                  resources(intent, demand, limit, "the " + name + " of " + bound.owner()));
    };
  }

  static Optional<Objection> time(Intent intent, long mostSeconds, String allowance) {
    long seconds = intent.submission().value().timeLimit().billedSeconds();
    Place place = intent.submission().at("time_limit");
    return Optional.of(
            new Objection(
                Code.CLUSTER_LIMIT,
                place,
                Words.fill(
                    "the {}time limit of {} is over the {} that {}",
                    place.isWritten() ? "" : "default ",
                    Words.duration(seconds),
                    Words.duration(mostSeconds),
                    allowance),
                "set `submission.time_limit` to "
                    + TimeLimit.withDays(mostSeconds)
                    + " or less, and use more shards if one needs longer"))
        .filter(_ -> seconds > mostSeconds);
  }

  private static Optional<Objection> resources(
      Intent intent, Demand demand, Limit limit, String setting) {
    long total =
        Demand.times(
            demand.amount(), limit.kind() == Limit.Kind.MAX_TRES_PER_NODE ? 1 : nodes(intent));
    if (limit.kind() == Limit.Kind.MAX_TRES_MINUTES) {
      return time(
          intent,
          Demand.times(limit.value() / Math.max(1, total), 60),
          setting + " allows for " + demand.describe(total));
    }
    boolean isLeast = limit.kind() == Limit.Kind.MIN_TRES;
    if (isLeast ? total >= limit.value() : total <= limit.value()) {
      return Optional.empty();
    }
    long nodesAllowed = isLeast ? 0 : limit.value() / demand.amount();
    return Optional.of(
        new Objection(
            Code.CLUSTER_LIMIT,
            nodesAllowed > 0 ? placeOfNodes(intent, nodesAllowed) : demand.place(),
            Words.fill(
                "the job asks for {}, and {} is {}",
                demand.describe(total),
                setting,
                demand.describe(limit.value())),
            nodesAllowed > 0
                ? fewerNodes(nodesAllowed)
                : "ask for " + (isLeast ? "more" : "less") + ", or use another QOS or account"));
  }

  static long nodes(Intent intent) {
    return Slot.place(intent).stream().mapToLong(Slot::endNode).max().orElse(1);
  }

  /** The deployment that takes the job over the given number of nodes. */
  static Place placeOfNodes(Intent intent, long most) {
    return Slot.place(intent).stream()
        .filter(slot -> slot.endNode() > most)
        .findFirst()
        .map(slot -> slot.located().at("resources", "nodes"))
        .orElseGet(() -> intent.placeOfOption("partition"));
  }

  static String fewerNodes(long most) {
    return "use at most "
        + Words.count(most, "node")
        + " in all deployments together, and more shards instead";
  }
}
