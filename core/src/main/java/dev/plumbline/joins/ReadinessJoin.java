package dev.plumbline.joins;

import static dev.plumbline.joins.PlanRules.PLAN;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.DeploymentReadiness;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.ReadinessState;
import dev.plumbline.state.Recorded;
import java.util.List;

/**
 * Checks that an attempt monitors exactly the replicas that the plan starts first, in the order of
 * the run file.
 */
public final class ReadinessJoin {
  private ReadinessJoin() {}

  /**
   * Checks the first snapshot. {@link dev.plumbline.state.Transitions#ofReadiness} checks each
   * later snapshot against the previous one.
   */
  public static Result<AttemptReadiness> join(
      StoredPlan plan, Recorded<AttemptManifest> attempt, Recorded<AttemptReadiness> first) {
    Disagreements found = new Disagreements();
    AttemptJoin.submitted(plan, attempt, found);
    anySnapshot(plan, attempt.value(), first, found);
    Disagreements.About record = found.about(first);
    record.equal(
        Code.READINESS_INITIAL, "revision", first.value().revision(), "a first snapshot", 1L);
    record.equal(
        Code.READINESS_INITIAL,
        "state",
        first.value().state(),
        "a first snapshot",
        ReadinessState.PENDING);
    return found.result(first::value);
  }

  static void anySnapshot(
      StoredPlan plan,
      AttemptManifest attempt,
      Recorded<AttemptReadiness> recorded,
      Disagreements found) {
    AttemptReadiness snapshot = recorded.value();
    List<ResolvedDeployment> planned = plan.plan().firstDeployments();
    Disagreements.About record = found.about(recorded);
    PlanRules.sameAttempt(plan, attempt.key(), snapshot.key(), record);
    record.notBefore(
        Code.READINESS_TIME,
        "updated_at",
        snapshot.updatedAt(),
        "the attempt was created",
        attempt.createdAt());
    record.sameSize(
        Code.DEPLOYMENT_SET, "deployments", snapshot.deployments().size(), PLAN, planned.size());
    for (int i = 0; i < Math.min(planned.size(), snapshot.deployments().size()); i++) {
      DeploymentReadiness watched = snapshot.deployments().get(i);
      ResolvedDeployment deployment = planned.get(i);
      String at = "deployments/" + i;
      record.equal(
          Code.DEPLOYMENT_ID,
          at + "/deployment_id",
          watched.deploymentId(),
          PLAN,
          deployment.deploymentId());
      record.equal(
          Code.DEPLOYMENT_ALIAS,
          at + "/model_alias",
          watched.modelAlias(),
          PLAN,
          deployment.authored().modelAlias());
      record.equal(
          Code.DEPLOYMENT_BACKENDS,
          at + "/expected_backends",
          watched.expectedBackends(),
          PLAN,
          (long) deployment.firstReplicaCount());
    }
  }
}
