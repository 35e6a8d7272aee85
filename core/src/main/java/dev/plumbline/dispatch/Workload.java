package dev.plumbline.dispatch;

import dev.plumbline.config.CutAnswers;
import dev.plumbline.config.EngineSettings;
import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.plan.RejectAllowance;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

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
    EngineSettings settings,
    Keeping keeping) {
  /**
   * The shard's part in {@code keep}.
   *
   * @param target the rows that it must make
   * @param order its records, in the order in which they count
   * @param reused how many of those come from an earlier run. They are the first
   * @param usable how many it may begin
   * @param settledByPlan the records that the plan has found to be filtered, among those that it
   *     reuses
   * @param budget the records of the whole run
   */
  public record Keeping(
      Keep keep,
      OptionalLong target,
      List<RecordRange> order,
      long reused,
      long usable,
      List<RecordRange> settledByPlan,
      long budget,
      int recordsPerSeedRow) {
    /** All of these records are made. */
    public static Keeping withoutTarget(Keep keep, RecordRange records) {
      return new Keeping(
          keep,
          OptionalLong.empty(),
          List.of(records),
          0,
          records.length(),
          List.of(),
          records.length(),
          1);
    }

    private static Keeping of(ResolvedPlan plan, RecordRange records, OptionalLong target) {
      Reuse reuse = plan.reuse();
      long reused = reuse == null ? 0 : Ranges.count(reuse.recordsIn(records));
      return new Keeping(
          plan.keep(),
          target,
          plan.inOrder(records),
          reused,
          reuse != null && reuse.keeping().reachesTarget() ? reused : records.length(),
          Ranges.unionOf(
              Stream.ofNullable(reuse)
                  .flatMap(each -> each.partsIn(records).stream())
                  .filter(part -> part.rule() != null)
                  .map(Reuse.Part::records)),
          plan.records().length(),
          plan.invocation().authored().seedRowUses());
    }
  }

  /** {@code target} is the plan's for the shard, unless a top-up has raised it. */
  public static Workload of(ResolvedPlan plan, RecordRange records, OptionalLong target) {
    return of(plan, records, plan.allowedRejects(records), Keeping.of(plan, records, target));
  }

  /** A preview makes all its records, and may reject any. */
  public static Workload ofPreview(ResolvedPlan plan, RecordRange records) {
    return of(
        plan,
        records,
        new RejectAllowance(records.length(), 0),
        Keeping.withoutTarget(plan.keep(), records));
  }

  private static Workload of(
      ResolvedPlan plan, RecordRange records, RejectAllowance allowance, Keeping keeping) {
    return new Workload(
        records,
        allowance,
        plan.reuse() == null ? List.of() : plan.reuse().acceptedIn(records),
        plan.invocation().authored().cutAnswers() != CutAnswers.REJECT,
        plan.invocation().effectiveRunConfig(),
        keeping);
  }
}
