package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.audit.RunAudit;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Outcome;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.SchedulerObservation;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What must hold after every step, and at the end. */
final class Rules {
  static final String ONLY_ITS_FOLDER = "/..";

  private static final Pattern IN_A_SHARD =
      Pattern.compile("shards/([^/]+)/(?:attempts/attempt-(\\d+)/)?(.*)");
  private static final Set<String> UNAUDITED =
      Set.of("claim.json", "failure.json", "progress.json");

  private final World world;
  private final MemoryStore store;
  private final Records records;
  private final StoredPlan plan;
  private final SimulatedSlurm slurm;
  private final Set<RelativePath> begun = new HashSet<>();

  private final Set<String> retries = new HashSet<>();
  private final Set<RelativePath> toppedUp = new HashSet<>();
  private RunAudit audit;
  private boolean isCancelled;

  Rules(World world, MemoryStore store, StoredPlan plan, SimulatedSlurm slurm) {
    this.world = world;
    this.store = store;
    this.records = new Records(store);
    this.plan = plan;
    this.slurm = slurm;
  }

  boolean exists() {
    return audit != null;
  }

  void afterWrite(String path) {
    world.unobserved(() -> {
      Matcher shard = IN_A_SHARD.matcher(path);
      if (path.equals(RunFolder.RUN)) {
        audit = RunAudit.start(store, RunAudit.Depth.DATA);
      } else if (audit != null && shard.matches() && !UNAUDITED.contains(shard.group(3))) {
        assertThat(audit.audit(new ShardId(shard.group(1))).diagnostics())
            .as("after %s", path)
            .noneMatch(Diagnostic::isError);
        if (shard.group(3).equals("attempt.json") && Integer.parseInt(shard.group(2)) > 1) {
          RelativePath before =
              RunFolder.of(new ShardId(shard.group(1)), Integer.parseInt(shard.group(2)) - 1L);
          assertThat(
                  value(AttemptManifest.FORMAT, before.resolve(RunFolder.VERDICT))
                      .map(AttemptManifest::state))
              .as("a retry follows a failure, or a success that a merge has topped up")
              .contains(
                  toppedUp.contains(before)
                      ? AttemptManifest.State.SUCCEEDED
                      : AttemptManifest.State.FAILED);
        }
      } else if (path.startsWith("retries/") && path.endsWith(".json") && retries.add(path)) {
        auditAll();
      } else if (path.endsWith(".outcome.json")) {
        value(Outcome.FORMAT, new RelativePath(path))
            .orElseThrow()
            .topUps()
            .forEach(each -> toppedUp.add(each.after().folder()));
      } else if (path.matches("journal/\\d+\\.json")) {
        decided(value(JournalEntry.FORMAT, new RelativePath(path)).orElseThrow().decision());
      }
    });
  }

  void begun(Attempt attempt) {
    assertThat(begun.add(attempt.folder())).as("%s has one writer", attempt.folder()).isTrue();
  }

  void afterStart() {
    Integer most = plan.plan().arrayTasks().maxConcurrent();
    if (most != null) {
      assertThat(
              slurm.queue.stream()
                  .filter(
                      task -> task.state == SchedulerObservation.State.RUNNING && !task.isWatcher())
                  .count())
          .as("jobs at once")
          .isLessThanOrEqualTo(most);
    }
  }

  void atTheEnd(RunnerException.Work<RunSnapshot> look, boolean isMerged) throws RunnerException {
    auditAll();

    // A job that Slurm first shows after the run is over stays held: nobody is left to cancel it.
    assertThat(slurm.queue)
        .as("jobs that are left")
        .noneMatch(task -> task.isLive() && task.wasShown);
    RunSnapshot end = look.run();
    assertThat(end.state().isOver()).as("it is over, and not %s", end.state()).isTrue();
    assertThat(isMerged || end.state() != RunState.SUCCEEDED)
        .as("a run that has succeeded is merged")
        .isTrue();
    for (int shard = 0; shard < end.shardStates().size(); shard++) {
      ShardState shardState = end.shardStates().get(shard);
      boolean hasReason =
          shardState == ShardState.CANCELLED
              || shardState == ShardState.FINISHED
              || (shardState == ShardState.FAILED && !end.facts(shard).failures().isEmpty());
      assertThat(shardState == ShardState.WON || (hasReason && !isMerged))
          .as("shard %d is %s", shard, shardState)
          .isTrue();
    }
  }

  private void decided(Decision decision) {
    assertThat(
            isCancelled
                && (decision instanceof Decision.Submit || decision instanceof Decision.Merge))
        .as("a cancelled run stays so")
        .isFalse();
    isCancelled = decision instanceof Decision.Cancel;
  }

  private void auditAll() {
    RunAudit whole = RunAudit.start(store, RunAudit.Depth.DATA);
    assertThat(whole.finish(whole.shards().stream().map(whole::audit).toList()).diagnostics())
        .noneMatch(Diagnostic::isError);
  }

  private <T> Optional<T> value(RecordFormat<T> format, RelativePath file) {
    return RunnerException.catching("", () -> records.value(format, file)).orElseThrow();
  }
}
