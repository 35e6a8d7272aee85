package dev.plumbline.runner.project;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.OpenSizes;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.contracts.RunId;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets a run keep the sizes that {@code tensor_parallel: throughput} once chose. They are read from
 * its plan, and count only if the files then give that very run.
 */
public final class KeptSizes {
  private KeptSizes() {}

  /** The options with the sizes of these files' run, if there is one. */
  public static Options apply(RunFiles.Contents files, Options options, @Nullable Reuse reuse) {
    List<Path> folders =
        OpenSizes.in(files.authored(), files.lock(), options)
            .map(open -> candidates(open, options.runId()))
            .orElse(List.of());
    // Many runs have the same name, but few have different sizes.
    Map<Map<String, Integer>, Optional<ResolvedPlan>> bySizes = new HashMap<>();
    return folders.stream()
        .flatMap(folder -> RunFolders.plan(folder).stream())
        .filter(run -> Objects.equals(run.reuse(), reuse))
        .filter(run ->
            bySizes
                .computeIfAbsent(
                    OpenSizes.chosenIn(run), sizes -> plan(files, options.keeping(sizes), reuse))
                .filter(
                    plan -> plan.runId().equals(run.runId()) && PlanCompiler.isSameRun(plan, run))
                .isPresent())
        .findFirst()
        .map(run -> options.keeping(OpenSizes.chosenIn(run)))
        .orElse(options);
  }

  private static List<Path> candidates(OpenSizes open, @Nullable RunId given) {
    return RunFolders.in(
        open.workspace(),
        id ->
            given != null
                ? id.equals(given.text())
                : RunId.nameIn(id).equals(Optional.of(RunId.shortened(open.name().text()))));
  }

  private static Optional<ResolvedPlan> plan(
      RunFiles.Contents files, Options options, @Nullable Reuse reuse) {
    return PlanCompiler.compile(
            files.authored(), files.lock(), options.to(Options.Use.COMPARE), reuse)
        .value()
        .map(Compiled::plan);
  }
}
