package dev.plumbline.runner.job;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.ServerCommand;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RetryPolicy;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Json;
import dev.plumbline.runner.files.Memo;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.process.Interrupt;
import dev.plumbline.runner.run.Attempt;
import dev.plumbline.state.DataFile;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One attempt at one shard, from its checks to its verdict. */
final class ShardJob {
  private static final Duration TICK = Duration.ofMillis(50);
  private static final int TICKS_BETWEEN_VERDICT_CHECKS = 200;

  private final Host host;
  private final Attempt attempt;
  private final Interrupt interrupt;
  private final ResolvedPlan plan;
  private final Instant deadline;
  private long ticks;

  ShardJob(Host ambient, Attempt attempt, Interrupt interrupt) {
    byte[] key = new byte[24];
    new SecureRandom().nextBytes(key);
    this.host = ambient.with(ServerCommand.KEY.text(), HexFormat.of().formatHex(key));
    this.attempt = attempt;
    this.interrupt = interrupt;
    this.plan = attempt.run().plan();
    long limit = plan.submission().timeLimit().billedSeconds();
    Instant end =
        ambient
            .setting("SLURM_JOB_END_TIME")
            .filter(time -> !plan.isLocal() && time.matches("[0-9]{1,12}"))
            .map(time -> Instant.ofEpochSecond(Long.parseLong(time)))
            .orElse(Instant.now().plusSeconds(limit));
    this.deadline = end.minusSeconds(RetryPolicy.secondsToWindUp(limit));
  }

  /** Whether the attempt has won. */
  boolean run() throws Obstacle {
    Logs logs = new Logs(host, attempt);
    try {
      Optional<Failure> foreseen = attempt.foreseen();
      if (foreseen.isPresent()) {
        throw new Stopped(foreseen.get());
      }
      return finish(generate(logs), logs);
    } catch (Stopped stopped) {
      // When the scheduler ends a job, its servers may die a moment before the signal comes here.
      Optional<Failure> failure =
          stopped
              .failure()
              .filter(each ->
                  !each.cause().mayBeASignal() || !interrupt.comesWithin(Duration.ofSeconds(1)));
      Inside.say(failure.map(each -> logs.scrub(each.message())).orElse("stopped from outside"));
      if (failure.isPresent()) {
        attempt.fail(failure.get().saying(logs.scrub(failure.get().message())));
      }
      return false;
    }
  }

  /** The worker loads while the checks run and the servers start, and stops before they do. */
  private Node generate(Logs logs) throws Stopped, Obstacle {
    Preflight preflight = new Preflight(host, attempt.run());
    List<AbsolutePath> wheels = preflight.wheels();
    WorkerRequest request = WorkerRequest.of(plan, preflight.builder());
    try (Serving serving = new Serving(host, attempt, request, logs);
        WorkerProcess worker = WorkerProcess.start(host, plan, wheels, logs)) {
      preflight.check(request);
      serving.start();
      while (!serving.isReady()) {
        tick(serving, worker);
      }
      RunFolder folder = attempt.run().stored().folder();
      worker.send(
          request.of(
              attempt.shard(),
              serving.endpoints(),
              work(attempt.folder()),
              attempt.predecessors().stream().map(this::work).toList(),
              attempt.output()));
      Inside.say(
          "generating the records "
              + attempt.shard().recordRange()
              + " in "
              + folder.resolve(attempt.folder()));
      while (true) {
        for (Node event : tick(serving, worker)) {
          if (event.get("progress") == null) {
            serving.requireAlive(); // Rows that failed for want of a server are not to blame.
            return event;
          }
          Inside.ifPossible(() ->
              attempt.report(
                  Json.number(event.get("kept")),
                  Json.number(event.get("progress")),
                  Json.number(event.get("tokens"))));
        }
      }
    }
  }

  private List<Node> tick(Serving serving, WorkerProcess worker) throws Stopped {
    if (interrupt.comesWithin(TICK)
        || (++ticks % TICKS_BETWEEN_VERDICT_CHECKS == 0 && attempt.isOver())) {
      throw new Stopped(null);
    }
    List<Node> events = worker.events();
    if (events.isEmpty() && Instant.now().isAfter(deadline)) {
      throw new Stopped(
          Failure.Cause.TIME_LIMIT,
          "the job stopped just before its time limit of {}",
          Words.duration(plan.submission().timeLimit().billedSeconds()));
    }
    serving.requireAlive();
    return events;
  }

  private boolean finish(Node reply, Logs logs) throws Stopped, Obstacle {
    String fault = reply.string("fault");
    List<RecordRange> missing =
        Json.items(reply.get("missing")).stream()
            .map(Json::items)
            .map(ends -> new RecordRange(Json.number(ends.getFirst()), Json.number(ends.getLast())))
            .toList();
    ArtifactReference candidate = reply.get("file") == null ? null : attempt.offer(product(reply));
    if (fault != null || candidate == null) {
      throw new Stopped(
          new Failure(
              Failure.Cause.ROWS,
              Words.fill("{}", logs.scrub(String.valueOf(fault))),
              null,
              false,
              WorkerProcess.LOG,
              missing));
    }
    if (!attempt.win(candidate)) {
      throw new Stopped(null);
    }
    // The batches have all gone into the winner's file.
    Stream.concat(Stream.of(attempt.folder()), attempt.predecessors().stream())
        .map(this::work)
        .forEach(WorkerProcess::discardBatches);
    Inside.say(attempt.shard().shardId() + " is won");
    return true;
  }

  private Attempt.Product product(Node reply) throws Obstacle {
    AbsolutePath path = attempt.output().resolve(requireNonNull(reply.string("file")));
    Path file = Path.of(path.text());
    RelativePath listed =
        new RelativePath(Path.of(attempt.dataset().text()).relativize(file).toString());
    return new Attempt.Product(
        List.of(
            new DataFile(
                listed,
                Memo.hash(file, Code.FILE_DIGEST),
                file.toFile().length(),
                Json.number(reply.get("rows")))),
        new Sha256(requireNonNull(reply.string("schema"))));
  }

  private AbsolutePath work(RelativePath attemptFolder) {
    return plan.folder().resolve(attemptFolder.resolve("work"));
  }
}
