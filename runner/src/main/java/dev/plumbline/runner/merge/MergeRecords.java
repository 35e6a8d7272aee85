package dev.plumbline.runner.merge;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Numbered;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.joins.VerifiedRun;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.Transitions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The plans and statuses of a run's merges, in {@code collections}. */
record MergeRecords(Run run) {
  private static final Numbered ID = new Numbered("collection-", 4);

  List<Recorded<CollectionPlan>> all() throws RunnerException {
    List<Recorded<CollectionPlan>> plans = new ArrayList<>();
    while (true) {
      Optional<Recorded<CollectionPlan>> next =
          run.records().find(CollectionPlan.FORMAT, file(ID.of(plans.size() + 1), "plan.json"));
      if (next.isEmpty()) {
        return plans;
      }
      plans.add(next.get());
    }
  }

  boolean hasSucceeded() throws RunnerException {
    for (Recorded<CollectionPlan> plan : all()) {
      if (status(plan).result() != null) {
        return true;
      }
    }
    return false;
  }

  Recorded<CollectionPlan> begin(VerifiedRun proof, int parts) throws RunnerException {
    ResolvedPlan plan = run.plan();
    List<CollectionPlan.Input> inputs =
        proof.winners().stream()
            .map(winner -> new CollectionPlan.Input(winner.shardId(), winner.reference()))
            .toList();
    while (true) {
      List<Recorded<CollectionPlan>> earlier = all();
      if (!earlier.isEmpty()) {
        status(earlier.getLast()); // Only the last plan may lack a status.
      }
      String id = ID.of(earlier.size() + 1);
      Recorded<CollectionPlan> next =
          run.records()
              .draft(
                  CollectionPlan.FORMAT,
                  file(id, "plan.json"),
                  new CollectionPlan(
                      new Identifier(id),
                      plan.runId(),
                      now(),
                      run.stored().reference(),
                      plan.destination().root(),
                      parts,
                      plan.client().runtime().pythonExecutable(),
                      inputs,
                      plan.packageVersion(),
                      plan.runtimeBundle()));
      if (run.store().create(file(id, "plan.json"), next.source().bytes())) {
        status(next);
        return next;
      }
    }
  }

  /**
   * Records the end of a merge, as failed if {@code result} is null. A final status is never
   * overwritten.
   */
  void end(Recorded<CollectionPlan> plan, @Nullable ArtifactReference result)
      throws RunnerException {
    CollectionStatus before = status(plan);
    if (!before.isFinal()) {
      CollectionStatus.State state =
          result == null ? CollectionStatus.State.FAILED : CollectionStatus.State.SUCCEEDED;
      run.records()
          .advance(
              CollectionStatus.FORMAT,
              file(before.id().text(), "status.json"),
              new CollectionStatus(
                  before.id(),
                  before.runId(),
                  before.plan(),
                  before.revision() + 1,
                  now().notBefore(before.updatedAt()),
                  state,
                  before.stagingDirectory(),
                  null,
                  null,
                  result,
                  null),
              next -> Transitions.ofStatus(before, next));
    }
  }

  private CollectionStatus status(Recorded<CollectionPlan> plan) throws RunnerException {
    Identifier id = plan.value().collectionId();
    ArtifactReference cited =
        new ArtifactReference(
            run.plan().folder().resolve(file(id.text(), "plan.json")), plan.digest());
    return run.records()
        .agree(
            CollectionStatus.FORMAT,
            file(id.text(), "status.json"),
            new CollectionStatus(
                id,
                run.plan().runId(),
                cited,
                1,
                plan.value().createdAt(),
                CollectionStatus.State.RUNNING,
                CollectionStatus.stagingOf(plan.digest()),
                null,
                null,
                null,
                null));
  }

  static Timestamp now() {
    return new Timestamp(Instant.now());
  }

  private static RelativePath file(String id, String name) {
    return new RelativePath(RunFolder.MERGES + "/" + id + "/" + name);
  }
}
