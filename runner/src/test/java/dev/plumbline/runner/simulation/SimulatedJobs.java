package dev.plumbline.runner.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.JobSecrets;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.node.jobs.Machine;
import dev.plumbline.runner.node.jobs.ShardFiles;
import dev.plumbline.runner.node.jobs.ShardJob;
import dev.plumbline.runner.node.workers.Assignment;
import dev.plumbline.runner.node.workers.WorkerLink;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.DataFile;
import dev.plumbline.wire.ShardOrder;
import dev.plumbline.wire.ToWorker;
import dev.plumbline.wire.WrittenRows;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A run of one shard on a node of eight GPUs, whose attempts are made by the real {@link ShardJob}.
 */
final class SimulatedJobs {
  static final String ALIAS = "writer";

  final List<Job> jobs = new ArrayList<>();
  final Disk disk = new Disk();
  private final List<Failure.Cause> causes = new ArrayList<>();
  private final Map<String, Model> models = new LinkedHashMap<>();
  private final List<String> chain;
  private final Compiled compiled;
  private final Duration limit;
  private final Random chance;
  private Simulation simulation;

  /** {@code gpus} is the size of a replica, and {@code answerMillis} the mean. */
  record Model(String alias, int gpus, long answerMillis) {}

  /** The surroundings of one attempt. */
  final class Job {
    final SimulatedClock clock = new SimulatedClock(limit);
    final SimulatedServers servers =
        new SimulatedServers(
            clock, alias -> models.get(alias).answerMillis * (500 + chance.nextInt(3000)) / 2000);
    final List<SimulatedWorker> workers = new ArrayList<>();

    void at(long seconds, Runnable fault) {
      clock.after(1000 * seconds, fault);
    }

    long seconds() {
      return clock.elapsedMillis() / 1000;
    }
  }

  /** The segments that the workers of all attempts have saved. */
  static final class Disk {
    final List<Segment> segments = new ArrayList<>();
    long answers;

    Segment save(ToWorker.Start worker, List<Long> records, List<String> columns) {
      AbsolutePath file = worker.folder().resolve("batch-" + segments.size());
      segments.add(
          new Segment(
              List.of(new ArtifactReference(file, Sha256.SHAPE.example())),
              Ranges.union(records.stream().map(record -> new RecordRange(record, record + 1))),
              columns,
              null,
              null,
              null));
      return segments.getLast();
    }

    WrittenRows write(ShardOrder shard, ToWorker.Finish order) {
      List<RecordRange> rows = Segment.finished(order.segments());
      assertThat(segments).containsAll(order.segments());
      assertThat(rows)
          .as("each record has a saved row")
          .containsExactly(new RecordRange(shard.start(), shard.start() + shard.count()));
      return new WrittenRows(
          order.output().resolve("rows.parquet"), Ranges.count(rows), Sha256.SHAPE.example());
    }
  }

  /** One model, on two replicas. */
  SimulatedJobs(long seed, int records, int minutes) {
    this(seed, records, minutes, List.of(new Model(ALIAS, 4, 2000)));
  }

  /** {@code columns} has the model of each. Several models are in a pool. */
  SimulatedJobs(long seed, int records, int minutes, List<Model> columns) {
    this.chance = new Random(seed);
    this.limit = Duration.ofMinutes(minutes);
    this.chain = columns.stream().map(Model::alias).toList();
    columns.forEach(model -> models.put(model.alias, model));
    boolean isPool = models.size() > 1;
    this.compiled =
        Simulation.compile(
            """
            {schema_version: 1, name: run, retry: {max_attempts: 10}, submission: {time_limit: "%02d:%02d:00"},
             builder: {inline: {model_configs: [%s],
                                columns: [{name: c0, column_type: sampler, sampler_type: uuid, params: {}}, %s]}},
             invocation: {num_records: %d, dataset_name: rows, resume: if_possible, model_concurrency: %s},
             deployments: [%s]}
            """
                .formatted(
                    minutes / 60,
                    minutes % 60,
                    listed(
                        models.keySet().stream()
                            .map("{alias: %s, model: m, provider: local}"::formatted)),
                    listed(
                        IntStream.range(0, chain.size())
                            .mapToObj(i ->
                                "{name: c%d, column_type: llm-text, model_alias: %s, prompt: '{{ c%d }}'}"
                                    .formatted(i + 1, chain.get(i), i))),
                    records,
                    isPool ? "auto" : "{writer: 16}",
                    listed(
                        models.values().stream()
                            .map(model ->
                                """
                                {model_alias: %s, model: /store/models/writer-70b, resources: {%s}, topology: {tensor_parallel: %d},
                                 server: {type: vllm, image: {name: vllm}}}
                                """
                                    .formatted(
                                        model.alias, isPool ? "pool: gpus" : "", model.gpus)))),
            """
            {"cluster": {"name": "c", "array_size": 100, "most_jobs": 100, "partitions": {"gpu": {"nodes": [
              {"count": 2, "cpus": 64, "memory": 1000000, "gres": [{"name": "gpu", "count": 8}]}]}}},
            """);
  }

  private static String listed(Stream<String> items) {
    return items.collect(Collectors.joining(", "));
  }

  /**
   * {@code faults} is called with each job before it starts. Returns why each attempt but the last
   * has failed.
   */
  List<Failure.Cause> play(Consumer<Job> faults) throws RunnerException {
    simulation = new Simulation(compiled, attempt -> run(attempt, faults));
    assertThat(simulation.play()).isEqualTo(RunState.SUCCEEDED);
    return causes;
  }

  private void run(Attempt attempt, Consumer<Job> faults) throws RunnerException {
    Job job = new Job();
    jobs.add(job);
    faults.accept(job);
    WorkerLink.Launcher launcher =
        (_, listener) -> {
          job.workers.add(new SimulatedWorker(chain, job.clock, job.servers, disk, listener));
          return job.workers.getLast();
        };
    Logs logs = new Logs(JobSecrets.scrubber(compiled.plan(), Map.of()), Path.of("unused"));
    Machine machine =
        new Machine(job.clock, new OneNode(), logs, job.servers, launcher, 1, 1 << 16);

    if (!new ShardJob(attempt, machine, new MemoryFiles(attempt)).run()) {
      causes.add(
          attempt
              .run()
              .records()
              .require(Failure.FORMAT, attempt.folder().resolve("failure.json"))
              .value()
              .cause());
    }

    assertThat(job.servers.started).as("no server is left").allMatch(server -> server.isStopped);
    assertThat(job.workers).as("no worker is left").allMatch(worker -> worker.ending().isPresent());
  }

  private final class MemoryFiles implements ShardFiles {
    private final Attempt attempt;

    MemoryFiles(Attempt attempt) {
      this.attempt = attempt;
    }

    @Override
    public Optional<Attempt.Product> link() {
      return Optional.empty();
    }

    @Override
    public Node builder() {
      return compiled.plan().builder().inline();
    }

    @Override
    public List<AbsolutePath> wheels() {
      return List.of();
    }

    @Override
    public WorkerMessages.Seed check(PlannedWork work) {
      return new WorkerMessages.Seed(List.of(), null);
    }

    @Override
    public CompletableFuture<Result<Assignment.Earlier>> earlier() {
      CompletableFuture<Result<Assignment.Earlier>> checked = new CompletableFuture<>();
      Assignment.Earlier earlier =
          new Assignment.Earlier(List.copyOf(disk.segments.reversed()), List.of());
      jobs.getLast().at(1, () -> checked.complete(Result.of(earlier)));
      return checked;
    }

    @Override
    public CompletableFuture<Result<Texts>> texts(List<Segment> segments) {
      return CompletableFuture.completedFuture(Result.of(Texts.inMemory()));
    }

    @Override
    public Attempt.Product product(
        WrittenRows rows, List<String> pendingProcessors, List<Reject> rejects)
        throws RunnerException {
      byte[] data = Long.toString(rows.rows()).getBytes(UTF_8);
      simulation.store.replace(
          compiled.plan().folder().relativize(rows.file()).orElseThrow(), data);
      DataFile file =
          new DataFile(attempt.inDataset(rows.file()), Sha256.of(data), data.length, rows.rows());
      return new Attempt.Product(List.of(file), rows.schema(), rejects, AttachmentList.NONE);
    }

    @Override
    public void discard(AbsolutePath folder) {
      disk.segments.removeIf(segment -> segment.files().getFirst().path().isBelow(folder));
    }
  }

  private record OneNode() implements Allocation {
    @Override
    public String job() {
      return "1";
    }

    @Override
    public String ownNode() {
      return "n1";
    }

    @Override
    public List<String> nodes() {
      return List.of(ownNode());
    }

    @Override
    public List<String> addresses(List<String> nodes) {
      return nodes;
    }

    @Override
    public boolean isPreempted() {
      return false;
    }

    @Override
    public Optional<Instant> endTime() {
      return Optional.empty();
    }

    @Override
    public List<String> command(List<String> words) {
      return words;
    }
  }
}
