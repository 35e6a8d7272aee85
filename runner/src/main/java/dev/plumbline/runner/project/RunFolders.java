package dev.plumbline.runner.project;

import dev.plumbline.compiler.PlanReader;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Looks at a workspace's runs before a plan is made. What cannot be read is passed over. */
public final class RunFolders {
  private RunFolders() {}

  public static List<Path> in(Workspace workspace, Predicate<String> isWantedId) {
    try {
      return Folders.list(Path.of(workspace.runs().text())).stream()
          .filter(folder -> isWantedId.test(String.valueOf(folder.getFileName())))
          .toList();
    } catch (IOException _) {
      return List.of();
    }
  }

  static Optional<ResolvedPlan> plan(Path folder) {
    Path file = folder.resolve(RunFolder.PLAN);
    try {
      return PlanReader.read(new Source(file.toString(), Reads.allBytes(file)))
          .value()
          .map(StoredPlan::plan);
    } catch (IOException _) {
      return Optional.empty();
    }
  }
}
