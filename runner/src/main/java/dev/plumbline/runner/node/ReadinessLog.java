package dev.plumbline.runner.node;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.joins.ReadinessJoin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.DeploymentReadiness;
import dev.plumbline.state.Probe;
import dev.plumbline.state.ReadinessState;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.Transitions;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes an attempt's {@code readiness.json}. Each snapshot must first pass its join or its
 * transition check.
 */
final class ReadinessLog {
  private final Attempt attempt;
  private @Nullable AttemptReadiness last;

  ReadinessLog(Attempt attempt) {
    this.attempt = attempt;
  }

  void enter(ReadinessState state) throws RunnerException {
    Run run = attempt.run();
    Timestamp now = attempt.now();
    List<DeploymentReadiness> deployments =
        IntStream.range(0, run.plan().deployments().size())
            .mapToObj(index -> deployment(index, state, now))
            .toList();
    AttemptReadiness next =
        new AttemptReadiness(
            attempt.manifest().value().key(),
            last == null ? 1 : last.revision() + 1,
            now,
            last == null ? now : last.startedAt(),
            state,
            deployments);
    RelativePath file = attempt.folder().resolve(RunFolder.READINESS);
    Recorded<AttemptReadiness> draft = run.records().draft(AttemptReadiness.FORMAT, file, next);
    last =
        RunnerException.valueOrThrow(
            last == null
                ? ReadinessJoin.join(run.stored(), attempt.manifest(), draft)
                : Result.unlessErrors(Transitions.ofReadiness(last, draft), () -> next));
    run.store().replace(file, draft.source().bytes());
  }

  private DeploymentReadiness deployment(int index, ReadinessState state, Timestamp now) {
    ResolvedDeployment planned = attempt.run().plan().deployments().get(index);
    int replicas = planned.topology().replicaCount();
    Probe probe =
        state == ReadinessState.READY
            ? new Probe(
                now, Probe.Outcome.SUCCESS, "endpoint_ready", "every server has answered a request")
            : last == null ? null : last.deployments().get(index).lastProbe();
    return new DeploymentReadiness(
        planned.deploymentId(),
        planned.authored().modelAlias(),
        state,
        replicas,
        state == ReadinessState.READY ? replicas : 0,
        probe == null
            ? DeploymentReadiness.Publication.PENDING
            : DeploymentReadiness.Publication.PUBLISHED,
        probe);
  }
}
