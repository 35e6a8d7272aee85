package dev.plumbline.runner.node.jobs;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.journal.Failure;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.plan.Addresses;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.node.JobHost;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.serving.ReadinessLog;
import dev.plumbline.runner.node.serving.Serving;
import dev.plumbline.runner.node.workers.Assignment;
import dev.plumbline.runner.node.workers.Generation;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.saved.Segment;
import dev.plumbline.saved.WorkFolder;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.text.Words;
import dev.plumbline.wire.ShardOrder;
import dev.plumbline.wire.WrittenRows;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One attempt at one shard, from its checks to its verdict. */
public final class ShardJob {
  private static final Duration PUBLISH_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration VERDICT_CHECK_INTERVAL = Duration.ofSeconds(10);

  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  /** More gaps would not fit in the failure record. */
  private static final int MAX_LISTED_GAPS = 100_000;

  private final Attempt attempt;
  private final Machine machine;
  private final ShardFiles files;
  private final JobClock clock;
  private final ResolvedPlan plan;
  private final Journal journal;
  private final Instant deadline;
  private Instant nextVerdictCheck;
  private boolean hasAnnouncedStart;

  public ShardJob(Attempt attempt, Machine machine, ShardFiles files) {
    this.attempt = attempt;
    this.machine = machine;
    this.files = files;
    this.clock = machine.clock();
    this.plan = attempt.run().plan();
    this.journal = new Journal(attempt.run().records());
    this.deadline = machine.deadline(plan);
    this.nextVerdictCheck = clock.instant().plus(VERDICT_CHECK_INTERVAL);
  }

  /** With real servers, workers and files. */
  public static ShardJob on(Host given, Allocation allocation, Attempt attempt, Interrupt interrupt)
      throws RunnerException {
    Host host = JobHost.of(given);
    ResolvedPlan plan = attempt.run().plan();
    RelativePath logs = attempt.folder().resolve(RunFolder.LOGS);
    attempt.run().store().makeFolder(logs);
    return new ShardJob(
        attempt,
        Machine.of(host, plan, allocation, Path.of(plan.folder().resolve(logs).text()), interrupt),
        new DiskShardFiles(host, attempt));
  }

  /** Whether the attempt has won. */
  public boolean run() throws RunnerException {
    try {
      Optional<Failure> expectedFailure = attempt.expectedFailure();
      if (expectedFailure.isPresent()) {
        throw new AttemptStoppedException(expectedFailure.get());
      }
      Optional<Attempt.Product> copied = files.link();
      publish(copied.isPresent() ? copied.get() : wholeProduct(generate()));
      return true;
    } catch (AttemptStoppedException stopped) {
      Optional<Failure> failure =
          causeOf(stopped).map(each -> each.withMessage(machine.logs().scrub(each.message())));
      JobLog.print(failure.map(Failure::message).orElse("stopped from outside"));
      if (failure.isPresent()) {
        attempt.fail(failure.get());
      }
      return false;
    }
  }

  /** Empty if the job is being ended from outside, and whoever reconciles the run finds out why. */
  private Optional<Failure> causeOf(AttemptStoppedException stopped) {
    if (stopped.failure().filter(each -> !each.cause().mayComeFromSignal()).isPresent()) {
      return stopped.failure();
    }
    if (machine.allocation().isPreempted()) {
      return Optional.of(Failure.of(Failure.Cause.PREEMPTED, "the job was preempted"));
    }
    // When the scheduler ends a job, its servers may die a moment before the signal comes here.
    return stopped.failure().filter(_ -> !clock.isStoppedWithin(Duration.ofSeconds(1)));
  }

  /** The workers load while the checks run and the servers start. */
  private Generation.Result generate() throws AttemptStoppedException, RunnerException {
    List<AbsolutePath> wheels = files.wheels();
    PlannedWork work = PlannedWork.of(plan, files.builder());
    WorkerMessages messages = new WorkerMessages(work);
    RecordRange records = attempt.shard().recordRange();
    WorkFolder folder = WorkFolder.of(plan.folder(), attempt.folder());
    try (Serving serving = new Serving(machine.servers(), clock, new ReadinessLog(attempt));
        Generation generation =
            machine.generation(
                work,
                Workload.of(plan, records, attempt.target()),
                messages.preparation(wheels),
                attempt,
                serving)) {
      CompletableFuture<Result<Assignment.Earlier>> earlier = files.earlier();
      WorkerMessages.Seed seed = files.check(work);
      if (plan.reuse() == null || !plan.reuse().settles(records)) {
        serving.start(
            work,
            new RandomSeeds(
                plan, attempt.shard().shardIndex(), attempt.manifest().value().attemptOrdinal()),
            addresses());
      }
      Generation.Pulse pulse = () -> pulse(serving, generation);
      Assignment.Earlier before = await(earlier, pulse);
      ShardOrder shard =
          messages.shard(records, seed, folder, serving.ports(), /* listsAnswers= */ false);
      Assignment assignment = new Assignment(shard, folder, before, attempt.output());
      try (Texts texts =
          await(
              files.texts(assignment.settled().stream().filter(Segment::isCompared).toList()),
              pulse)) {
        return generation.run(assignment, texts, pulse);
      }
    } catch (UncheckedIOException failure) {
      throw new AttemptStoppedException(
          Failure.Cause.WORKER,
          "a file in `{}` has failed: {}",
          folder.root(),
          Sources.reason(requireNonNull(failure.getCause())));
    } finally {
      files.discard(folder.seedRows());
    }
  }

  private <T> T await(CompletableFuture<Result<T>> work, Generation.Pulse pulse)
      throws AttemptStoppedException, RunnerException {
    while (!work.isDone()) {
      pulse.beat();
      var _ = clock.isStoppedWithin(POLL_INTERVAL);
    }
    return RunnerException.valueOrThrow(work.join());
  }

  private Addresses addresses() throws RunnerException {
    return plan.externalDeployments().isEmpty() ? Addresses.NONE : journal.addresses();
  }

  private void pulse(Serving serving, Generation generation)
      throws AttemptStoppedException, RunnerException {
    if (generation.isWriting()) {
      serving.stop(); // The worker writes the rows meanwhile.
    }
    Instant now = clock.instant();
    boolean checksVerdict = now.isAfter(nextVerdictCheck);
    nextVerdictCheck = checksVerdict ? now.plus(VERDICT_CHECK_INTERVAL) : nextVerdictCheck;
    if (clock.isStoppedWithin(Duration.ZERO) || (checksVerdict && attempt.isOver())) {
      throw new AttemptStoppedException(null);
    }
    if (now.isAfter(deadline)) {
      throw new AttemptStoppedException(
          Failure.Cause.TIME_LIMIT,
          "the job stopped just before its time limit of {}",
          Words.duration(plan.submission().timeLimit().billedSeconds()));
    }
    if (checksVerdict) {
      JobLog.bestEffort(() -> serving.use(addresses()));
    }
    serving.step();
    if (!hasAnnouncedStart && !serving.isStarting()) {
      hasAnnouncedStart = true;
      JobLog.print(
          "generating the records "
              + attempt.shard().recordRange()
              + " in "
              + plan.folder().resolve(attempt.folder()));
    }
  }

  /** If too many records are missing, the attempt records the rows that it has, and fails. */
  private Attempt.Product wholeProduct(Generation.Result result)
      throws AttemptStoppedException, RunnerException {
    Order.Finish finish = result.finish();
    WrittenRows rows = result.reply().rows();
    Attempt.Product written =
        rows == null
            ? new Attempt.Product(
                List.of(), Sha256.of(new byte[0]), finish.rejects(), AttachmentList.NONE)
            : files.product(rows, result.reply().pendingProcessors(), finish.rejects());
    Attempt.Product product = written.leavingOut(result.reply().filtered(), finish.outcome());
    Failure shortfall = finish.shortfall();
    if (shortfall == null) {
      return product;
    }
    boolean offersRows =
        rows != null && rows.rows() > 0 && finish.missing().size() <= MAX_LISTED_GAPS;
    if (offersRows) {
      attempt.offer(product);
    }
    throw new AttemptStoppedException(
        new Failure(
            shortfall.cause(),
            shortfall.message(),
            null,
            false,
            null,
            offersRows ? finish.missing() : List.of()));
  }

  private void publish(Attempt.Product product) throws AttemptStoppedException, RunnerException {
    if (!win(attempt.offer(product))) {
      throw new AttemptStoppedException(null);
    }
    if (plan.hasTarget()) {
      JobLog.print(
          attempt.shard().shardId() + " is finished"); // A top-up would go on from its work.
      return;
    }
    // The winner's files now have all the rows and attachments, so the work folders are needless.
    Stream.concat(Stream.of(attempt.folder()), attempt.predecessors().stream())
        .forEach(folder -> files.discard(WorkFolder.of(plan.folder(), folder).root()));
    JobLog.print(attempt.shard().shardId() + " is won");
  }

  /** The rows are finished, so a short outage of the file system is worth waiting for. */
  private boolean win(ArtifactReference candidate) throws RunnerException {
    Instant timeout = clock.instant().plus(PUBLISH_TIMEOUT);
    while (true) {
      try {
        return attempt.win(candidate);
      } catch (RunnerException exception) {
        if (exception.code() != Code.UNAVAILABLE
            || clock.instant().isAfter(timeout)
            || clock.isStoppedWithin(Duration.ofSeconds(2))) {
          throw exception;
        }
      }
    }
  }
}
