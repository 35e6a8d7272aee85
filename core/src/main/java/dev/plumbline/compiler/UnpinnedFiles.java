package dev.plumbline.compiler;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.lock.Lock;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Strictness;
import java.util.List;

/**
 * Finds the paths that a run's servers and tools may read, and that have no pin since they may also
 * write them.
 */
public final class UnpinnedFiles {
  private UnpinnedFiles() {}

  /** The files must compile. */
  public static List<Mention.OnDisk> of(Authored files, Source lockFile, Options options) {
    Findings findings = new Findings();
    Located<Lock> lock =
        Lock.SHAPE.read(Loader.json(lockFile, findings), Strictness.AUTHORED, findings);
    Draft written =
        Draft.read(
            Loader.authored(files.run(), findings),
            files,
            Site.of(lock, options),
            options,
            findings);
    return Mentions.of(RecipeLookup.builder(written, lock, findings).intent()).stream()
        .filter(Mention.OnDisk.class::isInstance)
        .map(Mention.OnDisk.class::cast)
        .filter(file -> file.mayBeUnpinnedInput() && file.isExplicit())
        .toList();
  }
}
