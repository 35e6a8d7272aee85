package dev.plumbline.state;

import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Words;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code readiness.json}: one snapshot of an attempt's servers. */
public record AttemptReadiness(
    AttemptKey key,
    long revision,
    Timestamp updatedAt,
    @Nullable Timestamp startedAt,
    ReadinessState state,
    List<DeploymentReadiness> deployments) {

  private static final Shape<List<DeploymentReadiness>> DEPLOYMENTS =
      Shapes.nonEmptyList(DeploymentReadiness.SHAPE);
  public static final RecordFormat<AttemptReadiness> FORMAT =
      new RecordFormat<>("readiness", AttemptReadiness::declare, AttemptReadiness::check);

  private static AttemptReadiness declare(Fields<AttemptReadiness> f) {
    return new AttemptReadiness(
        AttemptKey.declare(f, AttemptReadiness::key),
        f.key("revision", Shapes.LONG_COUNT, AttemptReadiness::revision).required(),
        f.key("updated_at", Timestamp.SHAPE, AttemptReadiness::updatedAt).required(),
        f.key("started_at", Timestamp.SHAPE, AttemptReadiness::startedAt).orOmit(),
        f.key("state", ReadinessState.SHAPE, AttemptReadiness::state).required(),
        f.key("deployments", DEPLOYMENTS, AttemptReadiness::deployments).required());
  }

  private void check(Disagreements.About self) {
    if (startedAt != null) {
      self.notBefore(Code.READINESS_TIMES, "updated_at", updatedAt, "it started", startedAt);
    }
    Set<DeploymentId> ids = new HashSet<>();
    Set<String> aliases = new HashSet<>();
    Set<ReadinessState> states = EnumSet.noneOf(ReadinessState.class);
    for (int i = 0; i < deployments.size(); i++) {
      DeploymentReadiness deployment = deployments.get(i);
      String at = "deployments/" + i;
      deployment.check(self, at);
      self.require(
          ids.add(deployment.deploymentId()),
          Code.READINESS_UNIQUE,
          at + "/deployment_id",
          deployment.deploymentId(),
          "unlike the others");
      self.require(
          aliases.add(deployment.modelAlias()),
          Code.READINESS_UNIQUE,
          at + "/model_alias",
          deployment.modelAlias(),
          "unlike the others");
      if (deployment.lastProbe() != null) {
        self.notBefore(
            Code.READINESS_TIMES,
            "updated_at",
            updatedAt,
            "one of its probes",
            deployment.lastProbe().observedAt());
      }
      states.add(deployment.state());
    }
    if (!summarises(states)) {
      self.report(
          Code.READINESS_STATE,
          "state",
          "is {}, but its deployments are {}",
          state,
          Words.and(states.stream().map(Words::of).toList()));
    }
  }

  private boolean summarises(Set<ReadinessState> states) {
    return switch (state) {
      case FAILED -> states.contains(ReadinessState.FAILED);
      case STARTING ->
          !states.contains(ReadinessState.FAILED)
              && !states.contains(ReadinessState.STOPPED)
              && !states.equals(EnumSet.of(ReadinessState.READY));
      case PENDING, RESTARTING, READY, STOPPED -> states.equals(EnumSet.of(state));
    };
  }
}
