package dev.plumbline.checks.policy;

import dev.plumbline.checks.invariants.PlacementChecks;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.Interval;
import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.PlannedPorts;
import dev.plumbline.resolve.Slot;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.Comparator;
import java.util.List;

/** Whether a run's timeouts and delays fit inside one another. */
public final class TimeChecks {
  private TimeChecks() {}

  public static void check(Intent intent, Findings findings) {
    intent
        .deployments()
        .forEach(deployment -> timeouts(deployment.part("server", Deployment::server), findings));
    TimeLimit limit = intent.submission().value().timeLimit();
    Place place = intent.submission().at("time_limit");
    Located<Interval> slowest =
        intent.deployments().stream()
            .map(deployment ->
                deployment
                    .part("server", Deployment::server)
                    .part("startup_timeout", Server::startupTimeout))
            .max(Comparator.comparingInt(timeout -> timeout.value().seconds()))
            .orElse(null);
    if (slowest != null && slowest.value().seconds() > limit.billedSeconds()) {
      findings
          .report(
              Code.TIME_BELOW_STARTUP,
              place,
              "the time limit of {} is less than the {} that a server may take to start",
              Words.duration(limit.seconds()),
              slowest.value())
          .beside(slowest.place(), "the start-up timeout is set here")
          .help("{}", advise(place));
    } else if (hasTwoFields(place)) {
      findings
          .report(
              Code.TIME_TWO_FIELDS, place, "this time limit is {}", Words.duration(limit.seconds()))
          .help("{}", advise(place));
    }
  }

  /** For deployments that have been placed within the limits. */
  public static void launchDelays(Intent intent, Findings findings) {
    if (intent.deployments().size() <= PlannedPorts.PER_ROLE) {
      Slot.place(intent)
          .forEach(
              slot -> launchDelay(slot, PlacementChecks.sizeOf(slot, intent), intent, findings));
    }
  }

  private static void launchDelay(Slot slot, List<Place> size, Intent intent, Findings findings) {
    Server server = slot.deployment().server();
    long last = slot.replicas() - 1;
    long start = server.leadBootStandoff().seconds() + last * server.rankLaunchStagger().seconds();
    TimeLimit limit = intent.submission().value().timeLimit();
    Place limitPlace = intent.submission().at("time_limit");
    if (last > 0 && start >= limit.seconds()) {
      findings
          .report(
              Code.LAUNCH_DELAY,
              slot.located().at("server", "lead_boot_standoff"),
              "the last of {} replicas would start after {}, but the job ends after {}",
              slot.replicas(),
              Words.duration(start),
              Words.duration(limit.seconds()))
          .beside(limitPlace, "the time limit is set here")
          .given(slot.located().at("server", "rank_launch_stagger"))
          .given(size)
          .help("{}", advise(limitPlace));
    }
  }

  private static void timeouts(Located<Server> server, Findings findings) {
    Interval init = server.value().distributedInitTimeout();
    Interval startup = server.value().startupTimeout();
    if (init.seconds() > startup.seconds()) {
      Place place = server.at("distributed_init_timeout");
      findings
          .report(
              Code.TIMEOUT_ORDER,
              place,
              "`distributed_init_timeout` is {}{}, longer than the whole `startup_timeout` of {}",
              init,
              place.isWritten() ? "" : " by default",
              startup)
          .beside(server.at("startup_timeout"), "start-up must be over by then")
          .help(
              "set `distributed_init_timeout` to {} or less, or `startup_timeout` to {} or more",
              startup,
              init);
    }
  }

  private static boolean hasTwoFields(Place timeLimit) {
    return timeLimit.spelling().matches("[0-9]+:[0-9]+");
  }

  private static String advise(Place timeLimit) {
    String written = timeLimit.spelling();
    if (hasTwoFields(timeLimit)) {
      return "Slurm reads two fields as minutes and seconds; for hours and minutes, write `"
          + written
          + ":00`";
    }
    return written.matches("[0-9]+")
        ? "Slurm reads a bare number as minutes; for hours, write `" + written + ":00:00`"
        : "raise `submission.time_limit`, or shorten the server's timings";
  }
}
