package dev.plumbline.runner.runs;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reuse.Backends;
import dev.plumbline.runner.project.RunFiles;
import java.util.Optional;

/**
 * Recognises a run that these files have started with {@code --reuse}.
 *
 * @param plain the files' plan without reuse
 */
public record Replanning(RunFiles.Contents files, Options options, ResolvedPlan plain) {
  /** Empty unless the files, with the rows that the run has reused, give that same run. */
  public Optional<Result<Compiled>> of(ResolvedPlan run) {
    Reuse own = run.reuse();
    if (own == null || own.isAcceptance() || !Backends.of(plain).stillHas(own.idleDeployments())) {
      return Optional.empty();
    }
    Result<Compiled> again = files.compile(options, own);
    return again
        .value()
        .filter(each ->
            each.plan().runId().equals(run.runId()) && PlanCompiler.isSameRun(each.plan(), run))
        .map(_ -> again);
  }
}
