package dev.plumbline.runner.node.serving;

import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.joins.ReadinessJoin;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.DeploymentReadiness;
import dev.plumbline.state.Probe;
import dev.plumbline.state.ReadinessState;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.Transitions;
import dev.plumbline.text.Characters;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes an attempt's {@code readiness.json}. Each snapshot must first pass its join or its
 * transition check.
 */
public final class ReadinessLog implements ServingLog {
  private static final Duration REPORT_INTERVAL = Duration.ofSeconds(2);
  private static final int LONGEST_MESSAGE = 300;

  private final Attempt attempt;
  private Map<DeploymentId, String> waitingFor = Map.of();
  private Instant nextReport = Instant.MIN;
  private @Nullable AttemptReadiness last;

  public ReadinessLog(Attempt attempt) {
    this.attempt = attempt;
  }

  @Override
  public void placed(List<ServerProcess> processes, Placement placement) throws RunnerException {
    Node servers =
        Node.of(
            processes,
            process ->
                Node.Mapping.EMPTY
                    .with("name", process.name())
                    .with("node", placement.hosts().get(process.node()))
                    .with("planned_port", Node.of(process.http().port()))
                    .with("port", Node.of(placement.port(process.http()))));
    attempt
        .run()
        .store()
        .replace(attempt.folder().resolve("servers.json"), Canonical.PRETTY.bytes(servers));
  }

  @Override
  public void report(Map<DeploymentId, String> reasons) {
    Instant now = attempt.now().instant();
    if (!reasons.equals(waitingFor) && now.isAfter(nextReport)) {
      waitingFor = reasons;
      nextReport = now.plus(REPORT_INTERVAL);
      JobLog.bestEffort(() -> enter(ReadinessState.STARTING));
    }
  }

  @Override
  public void enter(ReadinessState state) throws RunnerException {
    Run run = attempt.run();
    Timestamp now = attempt.now();
    List<DeploymentReadiness> deployments =
        IntStream.range(0, run.plan().firstDeployments().size())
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
    ResolvedDeployment planned = attempt.run().plan().firstDeployments().get(index);
    int replicas = planned.firstReplicaCount();
    DeploymentReadiness before = last == null ? null : last.deployments().get(index);
    boolean isPublished =
        state == ReadinessState.READY
            || (before != null
                && before.endpointPublication() == DeploymentReadiness.Publication.PUBLISHED);
    String reason = waitingFor.get(planned.deploymentId());
    Probe probe = before == null ? null : before.lastProbe();
    if (state == ReadinessState.READY
        || (state == ReadinessState.STARTING && reason == null && probe != null)) {
      probe =
          new Probe(
              now, Probe.Outcome.SUCCESS, "endpoint_ready", "every server has answered a request");
    } else if (state == ReadinessState.STARTING && reason != null) {
      probe = new Probe(now, Probe.Outcome.FAILURE, "not_ready", oneLine(reason));
    }
    return new DeploymentReadiness(
        planned.deploymentId(),
        planned.authored().modelAlias(),
        state,
        replicas,
        state == ReadinessState.READY ? replicas : 0,
        isPublished
            ? DeploymentReadiness.Publication.PUBLISHED
            : DeploymentReadiness.Publication.PENDING,
        probe);
  }

  private static String oneLine(String text) {
    return text.codePoints()
        .limit(LONGEST_MESSAGE)
        .mapToObj(Character::toString)
        .map(each -> Characters.hasControl(each) ? " " : each)
        .collect(Collectors.joining());
  }
}
