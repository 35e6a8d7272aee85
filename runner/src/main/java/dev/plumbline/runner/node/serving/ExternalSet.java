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
    @Nullable String objection;
    @Nullable CompletableFuture<Optional<String>> test;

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

  /** A server that is no longer listed answers the requests that it has. */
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
        server.isInService = false;
        judge.remove(server.number);
        route().drain(server.number);
      }
    }
  }

  int inService() {
    return (int) servers.stream().filter(server -> server.isInService).count();
  }

  /** Throws if none of the servers has worked for too long. */
  void step() throws AttemptStoppedException {
    long now = clock.elapsedMillis();
    for (Replicas.Verdict verdict :
        judge.step(
            servers.stream().map(server -> route().takeReading(server.number)).toList(), now)) {
      switch (verdict) {
        case Replicas.Verdict.Test(int number, long millis) ->
            servers.get(number).test = connection.test(number, Duration.ofMillis(millis));
        case Replicas.Verdict.Sick sick -> takeOut(sick, now);
      }
    }
    List<Server> listed = servers.stream().filter(server -> urls.contains(server.url)).toList();
    listed.forEach(server -> watch(server, now));
    if (inService() > 0) {
      hasServed = true;
      lastServed = now;
    } else if (listed.stream().allMatch(server -> server.objection != null)
        && now - lastServed > (hasServed ? PATIENCE : PATIENCE_AT_FIRST).toMillis()) {
      throw new AttemptStoppedException(
          Failure.Cause.SERVICE,
          "no external server of `{}` works: {}; start it, or correct `urls` and submit the run file again",
          deployment.modelAlias(),
          listed.stream()
              .map(server -> server.url + " " + server.objection)
              .collect(Collectors.joining(", ")));
    }
  }

  private void watch(Server server, long now) {
    if (server.test == null) {
      server.test =
          server.isInService || now < server.nextTest
              ? null
              : connection.test(server.number, TEST_TIMEOUT);
      return;
    }
    if (!server.test.isDone()) {
      return;
    }
    Optional<String> objection = server.test.join();
    server.test = null;
    if (server.isInService) {
      judge.tested(server.number, objection.isEmpty(), now).ifPresent(sick -> takeOut(sick, now));
    } else if (objection.isPresent()) {
      leaveOut(server, objection.get(), now + PAUSE_MILLIS);
    } else {
      server.isInService = true;
      server.objection = null;
      judge.add(server.number, now);
      route().putIn(server.number);
      JobLog.print(Words.fill("{} serves `{}`", server.url, deployment.modelAlias()));
    }
  }

  /** The job cannot start it again. It may still pass a test, so it is left out for a while. */
  private void takeOut(Replicas.Verdict.Sick sick, long now) {
    Server server = servers.get(sick.replica());
    server.isInService = false;
    server.test = null;
    route().takeOut(server.number);
    leaveOut(
        server, sick.reason(), now + (inService() > 0 ? TEST_TIMEOUT.toMillis() : PAUSE_MILLIS));
  }

  private void leaveOut(Server server, String objection, long until) {
    if (server.objection == null) {
      report.accept(
          Words.fill(
              "{} of `{}` {}, so it gets no requests until it works",
              server.url,
              deployment.modelAlias(),
              objection));
    }
    server.objection = objection;
    server.nextTest = until;
  }
}
