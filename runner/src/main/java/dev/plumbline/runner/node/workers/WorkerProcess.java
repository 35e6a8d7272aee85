package dev.plumbline.runner.node.workers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.ChildProcess;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Fault;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.Preparation;
import dev.plumbline.wire.SecretPattern;
import dev.plumbline.wire.ShardOrder;
import dev.plumbline.wire.ToWorker;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One worker. It reads and writes one JSON object per line. */
public final class WorkerProcess implements WorkerLink {
  static final String LOG = "worker.log";

  private final PythonWorker python;
  private final ChildProcess child;
  private final Thread log;
  private final Thread reader;

  private volatile String lastLogLine = "";

  private WorkerProcess(
      PythonWorker python, ChildProcess child, Logs logs, Consumer<FromWorker> listener) {
    this.python = python;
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
                            .ifPresent(message -> receive(read(message), logs, listener))));
  }

  public static WorkerProcess start(
      PythonWorker python, Preparation preparation, Logs logs, Consumer<FromWorker> listener)
      throws AttemptStoppedException, RunnerException {
    Host host = python.host();
    // The endpoints are on this node, so they bypass any proxy that the hosted models need.
    String direct =
        Stream.concat(
                host.setting("no_proxy").or(() -> host.setting("NO_PROXY")).stream(),
                Stream.of("127.0.0.1", "localhost"))
            .collect(Collectors.joining(","));
    Program program =
        python
            .program("generate", Duration.ZERO)
            .with("no_proxy", direct)
            .with("NO_PROXY", direct)
            .with("CUDA_VISIBLE_DEVICES", "");
    WorkerProcess worker =
        new WorkerProcess(python, ChildProcess.start(program.builder()), logs, listener);
    worker.write(Preparation.SHAPE.write(preparation));
    return worker;
  }

  /**
   * The worker waits for the secrets, so they are known to the logs before its code can print them.
   */
  private void receive(FromWorker message, Logs logs, Consumer<FromWorker> listener) {
    if (message instanceof FromWorker.Variables(Map<String, String> values)) {
      send(new ToWorker.Secrets(SecretPattern.allOf(logs.learn(values))));
    } else {
      listener.accept(message);
    }
  }

  private FromWorker read(Node message) {
    try {
      return python.read(FromWorker.SHAPE, message);
    } catch (RunnerException bug) {
      return new Fault(bug.reason(), "", Fault.Kind.PERMANENT, null);
    }
  }

  @Override
  public void send(ToWorker message) {
    Node written = ToWorker.SHAPE.write(message);
    write(
        message instanceof ShardOrder ? PythonWorker.withSecrets(python.host(), written) : written);
  }

  private synchronized void write(Node message) {
    child.send(Canonical.COMPACT.text(message).strip());
  }

  @Override
  public Optional<String> ending() {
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

  @Override
  public void requestStop() {
    child.requestStop();
  }

  @Override
  public void close() {
    child.close();
    ChildProcess.drain(reader);
    ChildProcess.drain(log);
  }
}
