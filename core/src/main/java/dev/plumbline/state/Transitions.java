package dev.plumbline.state;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which record may replace which. Each method reports every rule that the step would break. */
public final class Transitions {
  private static final String BEFORE = "the record before it";

  private Transitions() {}

  /** {@code before} is null for an attempt's first record. */
  public static List<Diagnostic> ofAttempt(
      @Nullable AttemptManifest before, Recorded<AttemptManifest> next) {
    Disagreements found = new Disagreements();
    Disagreements.About step = found.about(next);
    AttemptManifest after = next.value();
    if (before == null) {
      step.equal(
          Code.TRANSITION,
          "state",
          after.state(),
          "a first record",
          AttemptManifest.State.SUBMITTED);
      return found.diagnostics();
    }
    sameAttempt(before, after, step);
    boolean ended = before.state().isFinal();
    step.require(
        ended ? after.equals(before) : after.state().compareTo(before.state()) >= 0,
        Code.TRANSITION,
        "state",
        after.state(),
        ended ? "{}, with nothing else changed" : "{} or later",
        before.state());
    step.notBefore(
        Code.TRANSITION, "updated_at", after.updatedAt(), "its last update", before.updatedAt());
    fixedOnceSet(step, "candidate_output", after.candidateOutput(), before.candidateOutput());
    return found.diagnostics();
  }

  /**
   * A verdict ends the attempt regardless of other writes, because a job that was assumed dead may
   * keep updating its own record. So only the fields that never change must match.
   */
  public static List<Diagnostic> ofVerdict(
      AttemptManifest attempt, Recorded<AttemptManifest> verdict) {
    Disagreements found = new Disagreements();
    Disagreements.About step = found.about(verdict);
    sameAttempt(attempt, verdict.value(), step);
    step.require(
        verdict.value().state().isFinal(),
        Code.TRANSITION,
        "state",
        verdict.value().state(),
        "succeeded or failed in a verdict");
    return found.diagnostics();
  }

  /** The first snapshot has no predecessor, so the readiness join checks it instead. */
  public static List<Diagnostic> ofReadiness(
      AttemptReadiness before, Recorded<AttemptReadiness> next) {
    Disagreements found = new Disagreements();
    Disagreements.About step = found.about(next);
    AttemptReadiness after = next.value();
    sameKey(before.key(), after.key(), step);
    revised(step, before.revision(), before.updatedAt(), after.revision(), after.updatedAt());
    step.equal(Code.TRANSITION, "started_at", after.startedAt(), BEFORE, before.startedAt());
    moves(step, "state", before.state(), after.state());
    step.sameSize(
        Code.TRANSITION,
        "deployments",
        after.deployments().size(),
        BEFORE,
        before.deployments().size());
    for (int i = 0; i < Math.min(before.deployments().size(), after.deployments().size()); i++) {
      deployment(
          before.deployments().get(i),
          after.deployments().get(i),
          after.state() == ReadinessState.RESTARTING,
          "deployments/" + i,
          step);
    }
    return found.diagnostics();
  }

  public static <S extends JournalStatus> List<Diagnostic> ofStatus(S before, Recorded<S> next) {
    Disagreements found = new Disagreements();
    Disagreements.About step = found.about(next);
    S after = next.value();
    String kind = after instanceof RetryStatus ? "retry" : "collection";
    step.equal(Code.TRANSITION, kind + "_id", after.id(), BEFORE, before.id());
    step.equal(Code.TRANSITION, "run_id", after.runId(), BEFORE, before.runId());
    step.equal(Code.TRANSITION, kind + "_plan", after.plan(), BEFORE, before.plan());
    revised(step, before.revision(), before.updatedAt(), after.revision(), after.updatedAt());
    if (before.isFinal()) {
      step.report(Code.TRANSITION, "state", "follows one that is final");
    }
    return found.diagnostics();
  }

  private static void sameAttempt(
      AttemptManifest before, AttemptManifest after, Disagreements.About step) {
    sameKey(before.key(), after.key(), step);
    step.equal(
        Code.TRANSITION,
        "attempt_ordinal",
        after.attemptOrdinal(),
        BEFORE,
        before.attemptOrdinal());
    step.equal(
        Code.TRANSITION, "resolved_plan", after.resolvedPlan(), BEFORE, before.resolvedPlan());
    step.equal(Code.TRANSITION, "created_at", after.createdAt(), BEFORE, before.createdAt());
    fixedOnceSet(step, "scheduler", after.scheduler(), before.scheduler());
  }

  private static void sameKey(AttemptKey before, AttemptKey after, Disagreements.About step) {
    step.equal(Code.TRANSITION, "run_id", after.runId(), BEFORE, before.runId());
    step.equal(Code.TRANSITION, "shard_id", after.shardId(), BEFORE, before.shardId());
    step.equal(Code.TRANSITION, "attempt_id", after.attemptId(), BEFORE, before.attemptId());
  }

  private static void deployment(
      DeploymentReadiness before,
      DeploymentReadiness after,
      boolean restarting,
      String at,
      Disagreements.About step) {
    step.equal(
        Code.TRANSITION,
        at + "/deployment_id",
        after.deploymentId(),
        BEFORE,
        before.deploymentId());
    step.equal(
        Code.TRANSITION, at + "/model_alias", after.modelAlias(), BEFORE, before.modelAlias());
    step.equal(
        Code.TRANSITION,
        at + "/expected_backends",
        after.expectedBackends(),
        BEFORE,
        before.expectedBackends());
    moves(step, at + "/state", before.state(), after.state());
    if (restarting) {
      return; // A requeued job starts with no endpoint and no probe.
    }
    if (before.endpointPublication() != DeploymentReadiness.Publication.PENDING) {
      step.equal(
          Code.TRANSITION,
          at + "/endpoint_publication",
          after.endpointPublication(),
          BEFORE,
          before.endpointPublication());
    }
    Probe last = before.lastProbe();
    if (last != null && after.lastProbe() != null) {
      step.notBefore(
          Code.TRANSITION,
          at + "/last_probe/observed_at",
          after.lastProbe().observedAt(),
          "the last probe",
          last.observedAt());
    } else if (last != null) {
      step.report(
          Code.TRANSITION,
          at + "/last_probe",
          "is null, but there was a probe at {}",
          last.observedAt());
    }
  }

  private static void moves(
      Disagreements.About step, String field, ReadinessState before, ReadinessState after) {
    step.require(
        before.mayBecome(after), Code.TRANSITION, field, after, "one that can follow {}", before);
  }

  private static void revised(
      Disagreements.About step,
      long revision,
      Timestamp updatedAt,
      long nextRevision,
      Timestamp nextUpdatedAt) {
    step.require(
        nextRevision - 1 == revision,
        Code.TRANSITION,
        "revision",
        nextRevision,
        "one more than {}",
        revision);
    step.notBefore(Code.TRANSITION, "updated_at", nextUpdatedAt, "its last update", updatedAt);
  }

  private static <T> void fixedOnceSet(
      Disagreements.About step, String field, @Nullable T after, @Nullable T before) {
    if (before != null) {
      step.equal(Code.TRANSITION, field, after, BEFORE, before);
    }
  }
}
