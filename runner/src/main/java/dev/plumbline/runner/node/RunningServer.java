package dev.plumbline.runner.node;

import dev.plumbline.journal.Failure;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.node.endpoint.Upstream;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One server process, from its start to its stop. Readiness is never decided from its log. */
final class RunningServer implements AutoCloseable {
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
  private final Logs logs;
  private final Thread log;
  private final Instant deadline;
  private final StartLog start = new StartLog();
  private volatile boolean isReady;
  private volatile int refusals;
  private volatile String notReadyReason = "it does not listen";

  RunningServer(ServerProcess process, int restarts, ServerLauncher launcher, Logs logs)
      throws AttemptStoppedException, RunnerException {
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
  void probe(Upstream upstream, Backend backend, TestRequest test) {
    while (!isReady && child.process().isAlive() && upstream.isOpen()) {
      isReady =
          answers(upstream, backend, process.server().readinessPath(), null)
              && answers(upstream, backend, test.path(), test.body());
      Interrupt.sleep(PROBE_INTERVAL);
    }
  }

  private boolean answers(Upstream upstream, Backend backend, String path, @Nullable String body) {
    if (body != null && !notReadyReason.startsWith("it answers " + path)) {
      notReadyReason = "a request to " + path + " gets no answer";
    }
    Duration timeout =
        Duration.ofSeconds(body == null ? 10 : process.server().startupTimeout().seconds());
    Upstream.Answer answer = upstream.ask(backend, path, body, timeout).orElse(null);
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

  boolean isReady() {
    return isReady;
  }

  ServerProcess process() {
    return process;
  }

  boolean hasBegun() {
    return start.hasBegun();
  }

  /** Why it is not ready yet. */
  String state() {
    return hasBegun()
        ? notReadyReason
        : process.deployment().image() == null
            ? "its step has not started"
            : "its container is being unpacked";
  }

  /** Has the supervisor save the compile cache for later jobs. */
  void saveCache() {
    child.send("ready");
  }

  /** {@code hasServed} is true once all of the job's servers have been ready. */
  void requireAlive(boolean hasServed) throws AttemptStoppedException {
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

  AttemptStoppedException stopped(Failure.Cause cause, String what) {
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

  void requestStop() {
    child.requestStop();
  }

  @Override
  public void close() {
    if (process.deployment().image() == null) {
      child.close();
    } else {
      child.closeAfterCleanUp();
    }
    ChildProcess.drain(log);
  }
}
