package dev.plumbline.runner.saved;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Copies the earlier run's files into the run that reuses them, which then no longer depends on
 * that run.
 */
public final class ReusedFiles {
  private ReusedFiles() {}

  /** Keeps the copies that are already there and intact. */
  public static void copy(ResolvedPlan plan, Reuse reuse, ResultCache cache)
      throws RunnerException {
    Map<Sha256, ArtifactReference> needed = new LinkedHashMap<>();
    reuse
        .parts()
        .forEach(
            part -> part.saved().files().forEach(file -> needed.putIfAbsent(file.sha256(), file)));
    List<ArtifactReference> missing = new ArrayList<>();
    for (ArtifactReference file : needed.values()) {
      if (!has(Reuse.copyOf(file, plan.folder()), file.sha256(), cache)) {
        missing.add(file);
      }
    }
    // All are checked first, so that a refusal leaves no folder behind.
    Parallel.map(missing, file -> requireIntact(file, reuse, cache));
    Parallel.map(
        missing,
        file ->
            copy(Path.of(file.path().text()), Path.of(Reuse.copyOf(file, plan.folder()).text())));
  }

  private static ArtifactReference requireIntact(
      ArtifactReference file, Reuse reuse, ResultCache cache) throws RunnerException {
    if (!has(file.path(), file.sha256(), cache)) {
      throw RunnerException.of(
              Code.REUSE_SOURCE,
              "`{}` of the run `{}` is gone, or has changed since this run was planned",
              file.path(),
              reuse.runId())
          .help("restore it, or plan the run again");
    }
    return file;
  }

  private static boolean has(AbsolutePath file, Sha256 digest, ResultCache cache)
      throws RunnerException {
    Path path = Path.of(file.text());
    return Reads.isRegularFile(path) && cache.digest(path, Code.REUSE_SOURCE).equals(digest);
  }

  /** A link would not do: damage to one run would then reach the other. */
  private static Path copy(Path source, Path target) throws RunnerException {
    try (Folders.Scratch scratch =
        Folders.Scratch.in(Folders.makePrivate(requireNonNull(target.getParent())))) {
      Path copy = scratch.path().resolve("copy");
      Reads.patiently(() -> Files.copy(source, copy, StandardCopyOption.REPLACE_EXISTING));
      AtomicFile.moveIntoPlace(copy, target);
      return target;
    } catch (IOException failure) {
      throw RunnerException.unwritable(target, failure);
    }
  }
}
