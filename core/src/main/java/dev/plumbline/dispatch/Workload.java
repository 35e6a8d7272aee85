package dev.plumbline.dispatch;

import dev.plumbline.config.CutAnswers;
import dev.plumbline.config.EngineSettings;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.plan.RejectAllowance;
import dev.plumbline.plan.ResolvedPlan;
import java.util.List;

/**
 * What the dispatcher needs to know of a plan.
 *
 * @param accepted the records that are rejected without a try
 */
public record Workload(
    RecordRange records,
    RejectAllowance allowance,
    List<Reject> accepted,
    boolean retriesCutAnswers,
    EngineSettings settings) {
  public static Workload of(ResolvedPlan plan, RecordRange records) {
    return of(plan, records, plan.allowedRejects(records));
  }

  public static Workload of(ResolvedPlan plan, RecordRange records, RejectAllowance allowance) {
    return new Workload(
        records,
        allowance,
        plan.reuse() == null ? List.of() : plan.reuse().acceptedIn(records),
        plan.invocation().authored().cutAnswers() != CutAnswers.REJECT,
        plan.invocation().effectiveRunConfig());
  }
}
