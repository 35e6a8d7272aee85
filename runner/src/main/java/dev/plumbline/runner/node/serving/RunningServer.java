package dev.plumbline.runner.node.serving;

import dev.plumbline.journal.Failure;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.ChildProcess;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.node.endpoint.Upstream;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One server process, from its start to its stop. Readiness is never decided from its log. */
final class RunningServer implements ServerHandle {
  private static final Duration PROBE_INTERVAL = Duration.ofMillis(200);
  private static final int MAX_REFUSALS = 3;

  /**
   * A server's access log would have several such lines a second, from this job's own questions.
   */
  private static final Pattern POLL = Pattern.compile("\\bGET /(metrics|health) .*\\b200\\b");

  private final ServerProcess process;
  private final String node;
  private final Optional<String> lack;
  private final ChildProcess child;
  private final Contact contact;
  private final Logs logs;
  private final Thread log;
  private final Instant deadline;
  private final StartLog start = new StartLog();
  private volatile boolean isReady;
  private volatile int refusals;
  private volatile String notReadyReason = "it does not listen";

  /** How the job itself sends requests to the server. */
  record Contact(Upstream upstream, Backend backend, TestRequest test) {
    Optional<Upstream.Answer> ask(String path, @Nullable String body, Duration timeout) {
      return upstream.ask(backend, path, body, timeout);
    }
  }

  static RunningServer start(
      ServerProcess process, int restarts, ServerLauncher launcher, Contact contact, Logs logs)
      throws AttemptStoppedException, RunnerException {
    RunningServer server = new RunningServer(process, restarts, launcher, contact, logs);
    Thread.startVirtualThread(server::probe);
    return server;
  }

  private RunningServer(
      ServerProcess process, int restarts, ServerLauncher launcher, Contact contact, Logs logs)
      throws AttemptStoppedException, RunnerException {
    this.contact = contact;
    this.process = process;
    this.node = launcher.placement().hosts().get(process.node());
    this.lack = launcher.lackInHubCache(process);
    lack.ifPresent(JobLog::print);
    this.child = launcher.start(process, restarts);
    this.logs = logs;
    this.log =
        logs.keep(
            logName(), child.process().getInputStream(), POLL.asPredicate().negate(), start::see);
    this.deadline = Instant.now().plusSeconds(process.server().startupTimeout().seconds());
    this.isReady = process.rank() > 0; // Only rank 0 of a replica is probed.
  }

  /**
   * A server may report that it is healthy and still fail its first request, so it is ready only
   * after a real request succeeds.
   */
  private void probe() {
    while (!isReady && child.process().isAlive() && contact.upstream.isOpen()) {
      isReady =
          answers(process.server().readinessPath(), null)
              && answers(contact.test.path(), contact.test.body());
      Interrupt.sleep(PROBE_INTERVAL);
    }
  }

  private boolean answers(String path, @Nullable String body) {
    if (body != null && !notReadyReason.startsWith("it answers " + path)) {
      notReadyReason = "a request to " + path + " gets no answer";
    }
    Duration timeout =
        Duration.ofSeconds(body == null ? 10 : process.server().startupTimeout().seconds());
    Upstream.Answer answer = contact.ask(path, body, timeout).orElse(null);
    if (answer != null && answer.status() != 200) {
      notReadyReason =
          "it answers "
              + path
              + " with "
              + answer.status()
              + " "
              + logs.scrub(answer.text().strip());
      refusals = body != null && answer.status() < 500 && answer.status() != 429 ? refusals + 1 : 0;
    }
    return answer != null && answer.status() == 200;
  }

  @Override
  public CompletableFuture<Boolean> test(Duration timeout) {
    return CompletableFuture.supplyAsync(
        () ->
            contact
                .ask(contact.test.path(), contact.test.body(), timeout)
                .filter(answer -> answer.status() == 200)
                .isPresent(),
        Thread::startVirtualThread);
  }

  @Override
  public boolean isReady() {
    return isReady;
  }

  @Override
  public ServerProcess process() {
    return process;
  }

  @Override
  public boolean hasBegun() {
    return start.hasBegun();
  }

  @Override
  public String state() {
    return hasBegun()
        ? notReadyReason
        : process.deployment().image() == null
            ? "its step has not started"
            : "its container is being unpacked";
  }

  @Override
  public void saveCache() {
    child.send("ready");
  }

  @Override
  public void requireAlive(boolean hasServed) throws AttemptStoppedException {
    if (!child.process().isAlive()) {
      ChildProcess.drain(log);
      int exit = child.process().exitValue();
      boolean hasBegun = start.hasBegun();
      if (!hasServed
          && process.deployment().image() != null
          && start.containerError().isPresent()) {
        throw stopped(
            Failure.Cause.SETUP,
            "has a container that does not start: " + start.containerError().get());
      }
      // The failure would repeat only if the server exited by itself before it ever served.
      Failure.Cause cause =
          !hasBegun
              ? Failure.Cause.KILLED
              : hasServed || exit > 128 ? Failure.Cause.SERVER_DIED : Failure.Cause.SERVER_START;
      throw stopped(
          cause,
          hasBegun
              ? "ended with exit code " + exit + (hasServed ? "" : " before it was ready")
              : "could not be started");
    }
    if (!isReady && (refusals >= MAX_REFUSALS || Instant.now().isAfter(deadline))) {
      throw stopped(
          Failure.Cause.SERVER_START,
          (refusals >= MAX_REFUSALS
                  ? "is unusable: "
                  : "is not ready after " + process.server().startupTimeout() + ": ")
              + state());
    }
  }

  @Override
  public AttemptStoppedException stopped(Failure.Cause cause, String what) {
    return new AttemptStoppedException(
        Failure.of(
                cause,
                Words.fill(
                        "the server of `{}` {}", process.deployment().authored().modelAlias(), what)
                    + lack.filter(_ -> cause == Failure.Cause.SERVER_START)
                        .map(files -> "; " + files)
                        .orElse(""))
            .on(node, false)
            .withLog(logName()));
  }

  private String logName() {
    return process.name() + ".log";
  }

  @Override
  public CompletableFuture<Void> stop() {
    child.requestStop();
    return CompletableFuture.runAsync(this::awaitEnd, Thread::startVirtualThread);
  }

  private void awaitEnd() {
    if (process.deployment().image() == null) {
      child.close();
    } else {
      child.closeAfterCleanUp();
    }
    ChildProcess.drain(log);
  }
}
