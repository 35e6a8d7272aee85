package dev.plumbline.runner.node.serving;

import dev.plumbline.config.Deployment;
import dev.plumbline.dispatch.Replicas;
import dev.plumbline.journal.Failure;
import dev.plumbline.plan.Addresses;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps those of a deployment's external servers in service that work. One that is sick or does not
 * answer is asked again until it does, and the others do its work meanwhile.
 */
final class ExternalSet {
  /** A wrong address or key should be known at once. */
  private static final Duration PATIENCE_AT_FIRST = Duration.ofSeconds(10);

  /** Long enough for a server to be started again. */
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  /** The request may wait behind those of other clients. */
  private static final Duration TEST_TIMEOUT = Duration.ofMinutes(5);

  private static final long PAUSE_MILLIS = 1000;

  private final Deployment deployment;
  private final Servers.Connection connection;
  private final JobClock clock;
  private final Consumer<String> report;
  private final Replicas judge = new Replicas();
  private final List<Server> servers = new ArrayList<>();
  private List<String> urls = List.of();
  private boolean hasServed;
  private long lastServed;

  private static final class Server {
    final int number;
    final String url;
    boolean isInService;
    long nextTest;
    @Nullable String complaint;
    @Nullable CompletableFuture<Optional<Servers.Connection.Complaint>> test;

    Server(int number, String url) {
      this.number = number;
      this.url = url;
    }
  }

  /** {@code report} is told why a server is not used. */
  ExternalSet(
      Deployment deployment,
      Servers.Connection connection,
      JobClock clock,
      Consumer<String> report) {
    this.deployment = deployment;
    this.connection = connection;
    this.clock = clock;
    this.report = report;
    this.lastServed = clock.elapsedMillis();
  }

  Route route() {
    return connection.route();
  }

  /**
   * A server that is no longer listed may be gone without a word, so its requests go to the others.
   */
  void use(Addresses addresses) {
    urls = addresses.of(deployment);
    for (String url : urls) {
      if (servers.stream().noneMatch(server -> server.url.equals(url))) {
        servers.add(new Server(servers.size(), url));
        connection.add(url);
      }
    }
    for (Server server : servers) {
      if (server.isInService && !urls.contains(server.url)) {
        takeOut(server);
      }
    }
  }

  boolean hasServed() {
    return hasServed;
  }

  int inService() {
    return (int) servers.stream().filter(server -> server.isInService).count();
  }

  /** Throws if none of the servers has worked for too long. */
  void step() throws AttemptStoppedException {
    long now = clock.elapsedMillis();
    List<Replicas.Reading> readings =
        servers.stream().map(server -> route().takeReading(server.number)).toList();
    for (Replicas.Verdict verdict : judge.step(readings, now)) {
      switch (verdict) {
        case Replicas.Verdict.Test(int number, long millis) ->
            servers.get(number).test = connection.test(number, Duration.ofMillis(millis));
        case Replicas.Verdict.Sick sick -> leaveOut(sick, now);
      }
    }
    List<Server> listed = servers.stream().filter(server -> urls.contains(server.url)).toList();
    listed.forEach(server -> watch(server, readings.get(server.number).errors() > 0, now));
    if (inService() > 0) {
      hasServed = true;
      lastServed = now;
    } else if (listed.stream().allMatch(server -> server.complaint != null)
        && now - lastServed > (hasServed ? PATIENCE : PATIENCE_AT_FIRST).toMillis()) {
      throw new AttemptStoppedException(
          Failure.Cause.SERVICE,
          "no external server of `{}` works: {}; mend that, or correct `urls`, and submit the run file again",
          deployment.modelAlias(),
          listed.stream()
              .map(server -> server.url + " " + server.complaint)
              .collect(Collectors.joining(", ")));
    }
  }

  /**
   * A server in service is tested as soon as it has an error, so that requests wait for its return
   * and do not fail meanwhile.
   */
  private void watch(Server server, boolean hasErrors, long now) {
    if (server.test == null) {
      boolean isDue = now >= server.nextTest && (hasErrors || !server.isInService);
      server.test = isDue ? connection.test(server.number, TEST_TIMEOUT) : null;
    } else if (server.test.isDone()) {
      Servers.Connection.Complaint complaint = server.test.join().orElse(null);
      server.test = null;
      server.nextTest = now + PAUSE_MILLIS;
      tested(server, complaint, now);
    }
  }

  private void tested(Server server, Servers.Connection.@Nullable Complaint complaint, long now) {
    if (server.isInService && (complaint == null || !complaint.isCertain())) {
      judge.tested(server.number, complaint == null, now).ifPresent(sick -> leaveOut(sick, now));
    } else if (complaint != null) {
      leaveOut(server, complaint.words(), now + PAUSE_MILLIS);
    } else {
      server.isInService = true;
      server.complaint = null;
      judge.add(server.number, now);
      route().putIn(server.number);
      JobLog.print(Words.fill("{} serves `{}`", server.url, deployment.modelAlias()));
    }
  }

  private void takeOut(Server server) {
    server.isInService = false;
    server.test = null;
    judge.remove(server.number);
    route().takeOut(server.number);
  }

  /**
   * The job cannot start it again. It may still pass a test, so it stays out for a while if others
   * work.
   */
  private void leaveOut(Replicas.Verdict.Sick sick, long now) {
    leaveOut(
        servers.get(sick.replica()),
        sick.reason(),
        now + (inService() > 1 ? TEST_TIMEOUT.toMillis() : PAUSE_MILLIS));
  }

  private void leaveOut(Server server, String complaint, long until) {
    takeOut(server);
    if (server.complaint == null) {
      report.accept(
          Words.fill(
              "a server of `{}` was left out, with this finding: {} {}",
              deployment.modelAlias(),
              server.url,
              complaint));
    }
    server.complaint = complaint;
    server.nextTest = until;
  }
}
