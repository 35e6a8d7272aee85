package dev.plumbline.runner.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.locking.python.Worker;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One worker. It reads and writes one JSON object per line. */
final class WorkerProcess implements AutoCloseable {
  static final String LOG = "worker.log";

  private final ChildProcess child;
  private final Thread log;
  private final Thread reader;

  private volatile String lastLogLine = "";

  private WorkerProcess(ChildProcess child, Logs logs, Consumer<Node> listener) {
    this.child = child;
    this.log =
        logs.keep(
            LOG,
            child.process().getErrorStream(),
            _ -> true,
            line -> lastLogLine = line.isBlank() ? lastLogLine : line);
    this.reader =
        Thread.ofPlatform()
            .daemon()
            .start(() ->
                child
                    .process()
                    .inputReader(UTF_8)
                    .lines()
                    .forEach(line ->
                        Json.parse(line.getBytes(UTF_8))
                            .ifPresent(message -> receive(message, logs, listener))));
  }

  static WorkerProcess start(
      Host host, ResolvedPlan plan, Node preparation, Logs logs, Consumer<Node> listener)
      throws AttemptStoppedException, RunnerException {
    // The endpoints are on this node, so they bypass any proxy that the hosted models need.
    String direct =
        Stream.concat(
                host.setting("no_proxy").or(() -> host.setting("NO_PROXY")).stream(),
                Stream.of("127.0.0.1", "localhost"))
            .collect(Collectors.joining(","));
    Program program =
        new Worker(host, Path.of(plan.client().runtime().pythonExecutable().text()))
            .program("generate", Duration.ZERO)
            .with("no_proxy", direct)
            .with("NO_PROXY", direct)
            .with("CUDA_VISIBLE_DEVICES", "");
    WorkerProcess worker = new WorkerProcess(ChildProcess.start(program.builder()), logs, listener);
    worker.send(preparation);
    return worker;
  }

  /**
   * The worker waits for the secrets, so they are known to the logs before its code can print them.
   */
  private void receive(Node message, Logs logs, Consumer<Node> listener) {
    if (message.get("variables") instanceof Node.Mapping variables) {
      Map<String, String> values = new HashMap<>();
      variables
          .entries()
          .forEach(each -> values.put(each.name(), requireNonNull(variables.string(each.name()))));
      send(Node.Mapping.EMPTY.with("secrets", WorkerRequest.patterns(logs.learn(values))));
    } else {
      listener.accept(message);
    }
  }

  synchronized void send(Node message) {
    child.send(Canonical.COMPACT.text(message).strip());
  }

  /** Why the worker ended. Empty while it runs. Otherwise the listener has had all its messages. */
  Optional<String> ending() {
    if (child.process().isAlive()) {
      return Optional.empty();
    }
    ChildProcess.drain(reader);
    ChildProcess.drain(log);
    int exit = child.process().exitValue();
    String how =
        exit > 128
            ? "was killed by signal " + (exit - 128) + ", possibly because it ran out of memory"
            : "failed: " + lastLogLine;
    return Optional.of(Words.fill("the worker {}", how));
  }

  /** Deletes the copy of the shard's seed rows that the workers share. */
  static void discardSeedRows(AbsolutePath work) {
    Folders.discard(Path.of(work.text(), "seed-rows"));
  }

  static void discardWork(AbsolutePath work) {
    Folders.discard(Path.of(work.text()));
  }

  void requestStop() {
    child.requestStop();
  }

  @Override
  public void close() {
    child.close();
    ChildProcess.drain(reader);
    ChildProcess.drain(log);
  }
}
