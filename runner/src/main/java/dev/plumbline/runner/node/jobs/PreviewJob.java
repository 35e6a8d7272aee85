package dev.plumbline.runner.node.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.preview.PreviewReply;
import dev.plumbline.preview.PreviewRequest;
import dev.plumbline.preview.PreviewServers;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobHost;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.node.serving.Serving;
import dev.plumbline.runner.node.serving.ServingLog;
import dev.plumbline.runner.node.workers.SpareWorker;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.store.PreviewFolder;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.ReadinessState;
import dev.plumbline.text.Words;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Starts a plan's servers, and answers requests for previews until it has been idle for too long.
 */
public final class PreviewJob implements ServingLog {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private final Host host;
  private final Machine machine;
  private final PreviewFolder folder;
  private final Interrupt interrupt;

  private final Logs logs;
  private PreviewServers servers;
  private Instant deadline = Instant.MAX;

  public PreviewJob(
      Host jobHost,
      Allocation allocation,
      PreviewFolder folder,
      ResolvedPlan plan,
      Interrupt interrupt) {
    this.host = JobHost.of(jobHost);
    this.machine = Machine.of(host, plan, allocation, folder.logs(), interrupt);
    this.folder = folder;
    this.interrupt = interrupt;

    this.logs = machine.logs();
    this.servers = folder.servers().orElseThrow();
  }

  /** Whether the job has ended without a failure. */
  public boolean run() throws RunnerException {
    String failure;
    try {
      serve();
      failure = "";
    } catch (AttemptStoppedException stopped) {
      failure =
          stopped
              .failure()
              .filter(_ -> !interrupt.arrivesWithin(Duration.ZERO))
              .map(this::describe)
              .orElse("");
    } catch (RunnerException exception) {
      failure = exception.reason();
    }
    if (Reads.exists(folder.root())) {
      update(
          servers.in(
              failure.isEmpty() ? PreviewServers.State.ENDED : PreviewServers.State.FAILED,
              logs.scrub(failure),
              null));
    }
    return failure.isEmpty();
  }

  private void serve() throws AttemptStoppedException, RunnerException {
    PreviewFolder.Request first = folder.next().orElse(null);
    if (first == null) {
      return; // Its sender has given up.
    }
    PlannedWork run = runOf(first);
    deadline = machine.deadline(run.plan());
    // Each job answers with other random seeds, as each attempt of a run does.
    RandomSeeds seeds = new RandomSeeds(run.plan(), 0, 1 + new SecureRandom().nextInt(1 << 20));
    try (Serving serving = new Serving(machine.servers(), machine.clock(), this);
        SpareWorker spare = new SpareWorker(host, logs)) {
      var _ = PinnedFiles.check(run, new ResultCache(host));
      serving.start(run, seeds, first.read().addresses());
      for (Instant idleSince = Instant.now(); ; ) {
        Optional<PreviewFolder.Request> request = folder.next();
        if (request.isPresent()) {
          answer(request.get(), serving, spare);
          if (servers.keepSeconds() > 0) {
            spare.replenish();
          }
          idleSince = Instant.now();
        } else if (!Instant.now().isBefore(idleSince.plusSeconds(servers.keepSeconds()))
            || !Reads.exists(folder.root())) {
          return;
        }
        checkCanContinue(serving);
        Interrupt.sleep(POLL_INTERVAL);
      }
    }
  }

  private void answer(PreviewFolder.Request request, Serving serving, SpareWorker spare)
      throws AttemptStoppedException, RunnerException {
    PreviewReply reply;
    try {
      PreviewRequest asked = request.read();
      PlannedWork run = runOf(request);
      update(servers.keeping(requireNonNullElse(asked.keepSeconds(), servers.keepSeconds())));
      reply =
          new PreviewRows()
              .make(
                  host,
                  machine.withOneWorker(
                      (preparation, listener) -> spare.take(run, preparation, listener)),
                  serving,
                  run,
                  request,
                  () -> {
                    checkCanContinue(serving);
                    if (!request.isOpen()) {
                      throw RunnerException.of(Code.PREVIEW_FAILED, "the request was withdrawn")
                          .help("");
                    }
                  });

    } catch (AttemptStoppedException stopped) {
      // The servers outlive a mistake in the builder.
      reply =
          PreviewReply.failed(
              describe(
                  stopped
                      .failure()
                      .filter(each ->
                          each.cause() == Failure.Cause.WORKER
                              || each.cause() == Failure.Cause.ROWS)
                      .orElseThrow(() -> stopped)));
    } catch (RunnerException exception) {
      reply = PreviewReply.failed(logs.scrub(exception.reason()));
    }
    Instant end =
        Collections.min(List.of(deadline, Instant.now().plusSeconds(servers.keepSeconds())));
    if (Reads.exists(folder.root())) {
      update(servers.in(servers.state(), servers.detail(), new Timestamp(end)));
    }
    if (request.isOpen()) {
      request.answer(reply);
    }
  }

  private PlannedWork runOf(PreviewFolder.Request request) throws RunnerException {
    return PlannedWork.of(Plans.in(host, request.root()).plan(), request.read().builder());
  }

  private void checkCanContinue(Serving serving) throws AttemptStoppedException, RunnerException {
    if (interrupt.arrivesWithin(Duration.ZERO)) {
      throw new AttemptStoppedException(null);
    }
    if (Instant.now().isAfter(deadline)) {
      throw new AttemptStoppedException(
          Failure.Cause.TIME_LIMIT, "the job has reached `submission.time_limit`");
    }
    serving.step();
  }

  private String describe(Failure failure) {
    String message = logs.scrub(failure.message());
    if (failure.log() == null) {
      return message;
    }
    boolean isServers =
        failure.cause() == Failure.Cause.SERVER_START
            || failure.cause() == Failure.Cause.SERVER_DIED;
    return Words.fill("{}; see `{}`", message, failure.log())
        + logs.lastLine(failure.log())
            .filter(_ -> isServers)
            .map(line -> ", which ends with: " + line)
            .orElse("");
  }

  private void update(PreviewServers next) throws RunnerException {
    if (!next.equals(servers)) {
      servers = next;
      folder.write(next);
    }
  }

  @Override
  public void enter(ReadinessState state) throws RunnerException {
    if (state != ReadinessState.STOPPED) {
      update(
          servers.in(
              state == ReadinessState.READY
                  ? PreviewServers.State.READY
                  : PreviewServers.State.LOADING,
              "",
              servers.endsAt()));
    }
  }

  @Override
  public void report(Map<DeploymentId, String> reasons) {
    JobLog.bestEffort(() ->
        update(
            servers.in(
                servers.state(),
                reasons.values().stream().sorted().findFirst().orElse(""),
                servers.endsAt())));
  }

  @Override
  public void placed(List<ServerProcess> processes, Placement placement) {}
}
