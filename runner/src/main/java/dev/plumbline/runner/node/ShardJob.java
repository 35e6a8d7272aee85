package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.HubInput;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.pace.Governor;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Concurrency;
import dev.plumbline.runner.locking.hub.Staging;
import dev.plumbline.runner.locking.python.Worker;
import dev.plumbline.runner.project.inputs.SeedFile;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.store.Attachments;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.DataFile;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One attempt at one shard, from its checks to its verdict. */
public final class ShardJob {
  private static final Duration PUBLISH_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration VERDICT_CHECK_INTERVAL = Duration.ofSeconds(10);

  /** More gaps would not fit in the failure record. */
  private static final int MAX_LISTED_GAPS = 100_000;

  private final Host host;
  private final Allocation allocation;
  private final Attempt attempt;
  private final Interrupt interrupt;
  private final ResolvedPlan plan;
  private final Instant deadline;
  private Instant nextVerdictCheck = Instant.now().plus(VERDICT_CHECK_INTERVAL);

  public ShardJob(Host jobHost, Allocation allocation, Attempt attempt, Interrupt interrupt) {
    this.host = JobHost.of(jobHost);
    this.allocation = allocation;
    this.attempt = attempt;
    this.interrupt = interrupt;
    this.plan = attempt.run().plan();
    this.deadline = JobHost.deadline(plan, allocation);
  }

  /** Whether the attempt has won. */
  public boolean run() throws RunnerException {
    RelativePath logFolder = attempt.folder().resolve(RunFolder.LOGS);
    attempt.run().store().makeFolder(logFolder);
    Logs logs = new Logs(host, plan, Path.of(plan.folder().resolve(logFolder).text()));
    try {
      Optional<Failure> expectedFailure = attempt.expectedFailure();
      if (expectedFailure.isPresent()) {
        throw new AttemptStoppedException(expectedFailure.get());
      }
      Optional<Attempt.Product> copied = WholeShard.link(attempt);
      return copied.isPresent() ? publish(copied.get()) : finish(generate(logs));
    } catch (AttemptStoppedException stopped) {
      Optional<Failure> failure = causeOf(stopped);
      JobLog.print(failure.map(each -> logs.scrub(each.message())).orElse("stopped from outside"));
      if (failure.isPresent()) {
        attempt.fail(failure.get().withMessage(logs.scrub(failure.get().message())));
      }
      return false;
    }
  }

  /** Empty if the job is being ended from outside, and whoever reconciles the run finds out why. */
  private Optional<Failure> causeOf(AttemptStoppedException stopped) {
    if (stopped.failure().filter(each -> !each.cause().mayComeFromSignal()).isPresent()) {
      return stopped.failure();
    }
    if (allocation.isPreempted()) {
      return Optional.of(Failure.of(Failure.Cause.PREEMPTED, "the job was preempted"));
    }
    // When the scheduler ends a job, its servers may die a moment before the signal comes here.
    return stopped.failure().filter(_ -> !interrupt.arrivesWithin(Duration.ofSeconds(1)));
  }

  /** The worker loads while the checks run and the servers start. */
  private Generation.Result generate(Logs logs) throws AttemptStoppedException, RunnerException {
    Preflight preflight = new Preflight(host, attempt.run());
    List<AbsolutePath> wheels = preflight.wheels();
    WorkerRequest request = WorkerRequest.of(plan, preflight.builder());
    Governor governor =
        new Governor(
            Preflight.withinOpenFileLimit(request.bounds()),
            Concurrency.recordCap(plan.invocation().authored()),
            Math.min(plan.client().authored().cpus(), Runtime.getRuntime().availableProcessors()),
            request.hasOtherSteps());
    RecordRange records = attempt.shard().recordRange();
    RandomSeeds seeds =
        new RandomSeeds(
            plan, attempt.shard().shardIndex(), attempt.manifest().value().attemptOrdinal());
    try (Serving serving =
            new Serving(host, allocation, request, seeds, new ReadinessLog(attempt), logs);
        Generation generation =
            new Generation(
                Workload.of(plan, records),
                attempt,
                request,
                governor,
                serving,
                logs,
                listener ->
                    WorkerProcess.start(host, plan, request.preparation(wheels), logs, listener))) {
      List<SeedFile> seed = preflight.check(request);
      preflight.reused(records);
      serving.start(plan.reuse() == null || !plan.reuse().hasWholeRows(records));
      serving.advance();
      generation.prepare(
          Worker.withSecrets(
              host,
              request
                  .shard(
                      records,
                      Node.of(seed, SeedFile.SHAPE::write),
                      HubInput.seed(plan).flatMap(new Staging(host, plan)::find),
                      work(attempt.folder()),
                      attempt.predecessors().stream().map(this::work).toList(),
                      attempt.output())
                  .with("providers", request.providers(serving.openEndpoints()))));
      for (; !serving.hasServed(); serving.advance()) {
        var _ = generation.step();
        checkCanContinue(serving);
      }
      JobLog.print(
          "generating the records " + records + " in " + plan.folder().resolve(attempt.folder()));
      while (true) {
        Optional<Generation.Result> result = generation.step();
        if (result.isPresent()) {
          return result.get();
        }
        if (generation.isWriting()) {
          serving.stop(); // The servers stop while the worker writes.
        }
        checkCanContinue(serving);
      }
    } finally {
      WorkerProcess.discardSeedRows(work(attempt.folder()));
    }
  }

  private void checkCanContinue(Serving serving) throws AttemptStoppedException, RunnerException {
    Instant now = Instant.now();
    boolean checksVerdict = now.isAfter(nextVerdictCheck);
    nextVerdictCheck = checksVerdict ? now.plus(VERDICT_CHECK_INTERVAL) : nextVerdictCheck;
    if (interrupt.arrivesWithin(Duration.ZERO) || (checksVerdict && attempt.isOver())) {
      throw new AttemptStoppedException(null);
    }
    if (now.isAfter(deadline)) {
      throw new AttemptStoppedException(
          Failure.Cause.TIME_LIMIT,
          "the job stopped just before its time limit of {}",
          Words.duration(plan.submission().timeLimit().billedSeconds()));
    }
    serving.watch();
  }

  private boolean finish(Generation.Result result) throws AttemptStoppedException, RunnerException {
    Order.Finish finish = result.finish();
    Attempt.Product product = product(result.reply(), finish.rejects());
    if (finish.shortfall() != null) {
      boolean offersRows = !product.files().isEmpty() && finish.missing().size() <= MAX_LISTED_GAPS;
      if (offersRows) {
        attempt.offer(product);
      }
      throw new AttemptStoppedException(
          new Failure(
              Failure.Cause.ROWS,
              finish.shortfall(),
              null,
              false,
              null,
              offersRows ? finish.missing() : List.of()));
    }
    return publish(product);
  }

  private boolean publish(Attempt.Product product) throws AttemptStoppedException, RunnerException {
    if (!win(attempt.offer(product))) {
      throw new AttemptStoppedException(null);
    }
    // All that counts has gone into the winner's files.
    Stream.concat(Stream.of(attempt.folder()), attempt.predecessors().stream())
        .map(this::work)
        .forEach(WorkerProcess::discardWork);
    JobLog.print(attempt.shard().shardId() + " is won");
    return true;
  }

  /** The rows are finished, so a short outage of the file system is worth waiting for. */
  private boolean win(ArtifactReference candidate) throws RunnerException {
    Instant timeout = Instant.now().plus(PUBLISH_TIMEOUT);
    while (true) {
      try {
        return attempt.win(candidate);
      } catch (RunnerException exception) {
        if (exception.code() != Code.UNAVAILABLE
            || Instant.now().isAfter(timeout)
            || interrupt.arrivesWithin(Duration.ofSeconds(2))) {
          throw exception;
        }
      }
    }
  }

  private Attempt.Product product(Node reply, List<Reject> rejects) throws RunnerException {
    if (reply.get("file") == null) {
      return new Attempt.Product(List.of(), Sha256.of(new byte[0]), rejects, AttachmentList.NONE);
    }
    AbsolutePath path = attempt.output().resolve(requireNonNull(reply.string("file")));
    Path file = Path.of(path.text());
    RelativePath listed =
        new RelativePath(Path.of(attempt.dataset().text()).relativize(file).toString());
    return new Attempt.Product(
        List.of(
            new DataFile(
                listed,
                ResultCache.hash(file, Code.FILE_DIGEST),
                Reads.size(file),
                Json.number(reply.get("rows")))),
        new Sha256(requireNonNull(reply.string("schema"))),
        rejects,
        new AttachmentList(
            Attachments.in(file.resolveSibling(AttachmentList.FOLDER)),
            Json.strings(reply.get("pending_processors"))));
  }

  private AbsolutePath work(RelativePath attemptFolder) {
    return plan.folder().resolve(attemptFolder.resolve(RunFolder.WORK));
  }
}
