package dev.plumbline.runner.project;

import dev.plumbline.compiler.PlanReader;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.runner.system.Reads;
import java.io.IOException;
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
    try {
      return Folders.list(Path.of(plan.workspace().runs().text())).stream()
          .filter(folder -> RunId.nameIn(String.valueOf(folder.getFileName())).equals(name))
          .toList();
    } catch (IOException _) {
      return List.of();
    }
  }

  private static Optional<ResolvedPlan> earlierPlan(Path folder) {
    Path file = folder.resolve(RunFolder.PLAN);
    try {
      return PlanReader.read(new Source(file.toString(), Reads.allBytes(file)))
          .value()
          .map(StoredPlan::plan)
          .filter(plan -> !plan.packageVersion().equals(Packaged.VERSION));
    } catch (IOException _) {
      return Optional.empty();
    }
  }
}
