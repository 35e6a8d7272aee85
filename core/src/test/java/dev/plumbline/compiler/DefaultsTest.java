package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.CutAnswers;
import dev.plumbline.config.Invocation;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.testing.Scenario;
import org.junit.jupiter.api.Test;

class DefaultsTest {
  private static final Scenario OLD =
      Scenario.EVERYTHING
          .run("/invocation/resume", null)
          .run("/invocation/model_concurrency", null);
  private static final Scenario NEW = OLD.lock("/package_version", "0.2.0");

  @Test
  void runFileThatSetsNothingResumesFillsItsServersAndRetriesCutAnswers() {
    ResolvedPlan plan = NEW.plan();
    Invocation invocation = plan.invocation().authored();

    assertThat(invocation.resume()).isEqualTo(ResumeMode.IF_POSSIBLE);
    assertThat(invocation.cutAnswers()).isEqualTo(CutAnswers.RETRY);
    assertThat(plan.deployments())
        .isNotEmpty()
        .allMatch(each -> invocation.concurrency().isAuto(each.authored().modelAlias()));
    assertThat(plan.builder().externalModelAliases())
        .isNotEmpty()
        .noneMatch(invocation.concurrency()::isAuto);
    assertThat(
            PlanReader.read(new Source("plan.json", Scenario.bytes(plan))).orElseThrow().digest())
        .isEqualTo(plan.digest());
  }

  @Test
  void defaultsAreNoPartOfTheRunId() {
    assertThat(OLD.plan().resumes()).isFalse();
    assertThat(NEW.plan().runId()).isEqualTo(OLD.plan().runId());
    assertThat(PlanCompiler.isSameRun(NEW.plan(), OLD.plan())).isTrue();
    assertThat(NEW.run("/allow", "[reasoning-in-answer]").plan().runId())
        .isEqualTo(OLD.plan().runId());
    assertThat(NEW.run("/invocation/cut_answers", "keep").plan().runId())
        .isNotEqualTo(OLD.plan().runId());
  }

  @Test
  void whatIsWrittenHolds() {
    String alias = NEW.plan().builder().modelAliases().getFirst();
    String parameters = "/builder/inline/model_configs/0/inference_parameters";

    assertThat(NEW.run("/invocation/resume", "never").plan().resumes()).isFalse();
    assertThat(
            NEW.run("/invocation/model_concurrency", "{" + alias + ": 4}")
                .plan()
                .invocation()
                .maxConcurrency())
        .doesNotContainKey(alias);
    assertThat(
            NEW.run(parameters, "{max_parallel_requests: 8}").plan().invocation().maxConcurrency())
        .doesNotContainKey(alias);
    assertThat(
            NEW.run(parameters, "{max_parallel_requests: 4}").plan().invocation().maxConcurrency())
        .containsKey(alias);
  }
}
