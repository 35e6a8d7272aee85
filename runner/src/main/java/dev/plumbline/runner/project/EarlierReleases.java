package dev.plumbline.runner.project;

import dev.plumbline.contracts.RunId;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.system.Packaged;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Recognises the runs that another release has started. They go on without {@code allow}, since
 * that release may not have had the rule that would refuse them now.
 */
public final class EarlierReleases {
  private EarlierReleases() {}

  /**
   * Whether one of them has started this plan's run, or has run the same files with {@code
   * --reuse}.
   */
  public static boolean haveStarted(ResolvedPlan plan) {
    return earlierPlan(Path.of(plan.folder().root().text())).isPresent()
        || sameName(plan).stream()
            .flatMap(folder -> earlierPlan(folder).stream())
            .anyMatch(other ->
                other.reuse() != null
                    && other.authoredConfig().sha256().equals(plan.authoredConfig().sha256())
                    && other.builder().contentSha256().equals(plan.builder().contentSha256()));
  }

  private static List<Path> sameName(ResolvedPlan plan) {
    Optional<String> name = RunId.nameIn(plan.runId().text());
    return RunFolders.in(plan.workspace(), id -> RunId.nameIn(id).equals(name));
  }

  private static Optional<ResolvedPlan> earlierPlan(Path folder) {
    return RunFolders.plan(folder).filter(plan -> !plan.packageVersion().equals(Packaged.VERSION));
  }
}
