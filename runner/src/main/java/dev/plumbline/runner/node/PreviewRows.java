package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Account;
import dev.plumbline.launch.HubInput;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.pace.Governor;
import dev.plumbline.plan.RejectAllowance;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.preview.PreviewReply;
import dev.plumbline.resolve.Concurrency;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.locking.hub.Staging;
import dev.plumbline.runner.locking.python.Worker;
import dev.plumbline.runner.project.inputs.SeedFile;
import dev.plumbline.runner.protocol.ProgressLog;
import dev.plumbline.runner.store.PreviewFolder;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Shapes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Makes the records of one preview, exactly as a shard would, but with one worker and with any
 * number of rejects.
 */
final class PreviewRows implements ProgressLog {
  private List<Account.Remade> remade = List.of();

  /** What the job does between two steps. It stops the preview by throwing. */
  interface Pulse {
    void beat() throws AttemptStoppedException, RunnerException;
  }

  /** The servers that a preview uses. {@code endpoints} has each alias's port. */
  record Servers(Serving serving, Map<String, Integer> endpoints) {}

  PreviewReply make(
      Host host,
      WorkerRequest run,
      PreviewFolder.Request request,
      Servers servers,
      Logs logs,
      Workers.Launcher launcher,
      Pulse pulse)
      throws AttemptStoppedException, RunnerException {
    ResolvedPlan plan = run.plan();
    RecordRange records = new RecordRange(0, request.read().records());
    Governor governor =
        new Governor(
            Preflight.withinOpenFileLimit(run.bounds()),
            Concurrency.recordCap(plan.invocation().authored()),
            1,
            run.hasOtherSteps());
    Workload workload = Workload.of(plan, records, new RejectAllowance(records.length(), 0));
    AbsolutePath output = request.resolve("rows");
    try (Generation generation =
        new Generation(workload, this, run, governor, servers.serving, logs, launcher)) {
      List<SeedFile> seed = PinnedFiles.check(run, new ResultCache(host));
      generation.prepare(
          Worker.withSecrets(
              host,
              run.shard(
                      records,
                      Node.of(seed, SeedFile.SHAPE::write),
                      HubInput.seed(plan).flatMap(new Staging(host, plan)::find),
                      request.resolve(RunFolder.WORK),
                      List.of(),
                      output)
                  .with("providers", run.providers(servers.endpoints))
                  .with("lists_answers", Node.of(true))));
      while (true) {
        Optional<Generation.Result> result = generation.step();
        if (result.isPresent()) {
          Node reply = result.get().reply();
          return new PreviewReply(
              null,
              Optional.ofNullable(reply.string("file")).map(output::resolve).orElse(null),
              result.get().finish().rejects(),
              remade,
              Json.bind(
                      Shapes.list(PreviewReply.Answer.SHAPE),
                      Canonical.COMPACT.bytes(requireNonNull(reply.get("answers"))))
                  .orElseThrow(),
              Json.strings(reply.get("pending_processors")));
        }
        pulse.beat();
      }
    }
  }

  @Override
  public Timestamp now() {
    return new Timestamp(Instant.now());
  }

  @Override
  public void account(Account account) {
    remade = account.remade();
  }

  @Override
  public void report(long kept, long rows, long tokens, boolean isStalled) {}

  @Override
  public void exhausted(List<Reject> records) {}
}
