package dev.plumbline.runner.saved;
import dev.plumbline.contracts.Sha256;
import java.util.List;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.Parallel;
import java.io.IOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.Map;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.diagnostics.Code;
import java.nio.file.Path;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.security.DigestInputStream;
import static java.util.Objects.requireNonNull;

/** Copies the earlier run's files into the run that reuses them, which then no longer depends on that run. */
public final class ReusedFiles {
  private ReusedFiles() {}

  /** Keeps the copies that are already there and intact. */
  public static void copy(ResolvedPlan plan, Reuse reuse, ResultCache cache) throws RunnerException {
    Map<Sha256, ArtifactReference> files = new LinkedHashMap<>();
    reuse.parts().forEach(part -> part.saved().files().forEach(file -> files.putIfAbsent(file.sha256(), file)));
    Parallel.map(List.copyOf(files.values()), file -> {
      Path copy = Path.of(Reuse.copyOf(file, plan.folder()).text());
      if (!(Reads.exists(copy) && cache.digest(copy, Code.REUSE_SOURCE).equals(file.sha256())) && !copy(file, copy)) {
        throw RunnerException.of(Code.REUSE_SOURCE, "`{}` of the run `{}` is gone, or has changed since this run was planned", file.path(), reuse.runId())
            .help("restore it, or plan the run again");
      }
      return copy;
    });
  }

  /** Returns whether the file is the pinned one. A link would not do: damage to one run would then reach the other. */
  private static boolean copy(ArtifactReference file, Path target) throws RunnerException {
    Path source = Path.of(file.path().text());
    if (!Reads.isRegularFile(source)) {
      return false;
    }
    try (Folders.Scratch scratch = Folders.Scratch.in(Folders.makePrivate(requireNonNull(target.getParent())));
        DigestInputStream input = new DigestInputStream(Files.newInputStream(source), Sha256.newDigest())) {
      Path draft = scratch.path().resolve("copy");
      Files.copy(input, draft);
      boolean isPinned = Sha256.of(input.getMessageDigest()).equals(file.sha256());
      if (isPinned) {
        AtomicFile.moveIntoPlace(draft, target);
      }
      return isPinned;
    } catch (IOException failure) {
      throw RunnerException.unwritable(target, failure);
    }
  }
}
