package dev.plumbline.compiler;

import dev.plumbline.compiler.draft.ParsedRun;
import dev.plumbline.compiler.draft.RecipeLookup;
import dev.plumbline.compiler.draft.SubmitMachine;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Strictness;
import java.util.List;
import java.util.Optional;

/**
 * What a run's files name that its plan may not have pinned.
 *
 * @param paths all that its servers and tools are given, and can see
 * @param recipeDoubt why the values that its recipe's functions use have no pin
 * @param folder where relative paths start
 */
public record UnpinnedFiles(
    List<Mention.OnDisk> paths, Optional<String> recipeDoubt, AbsolutePath folder) {

  /** The files must compile. */
  public static UnpinnedFiles of(Authored files, Source lockFile, Options options) {
    Findings findings = new Findings();
    Located<Lock> lock =
        Lock.SHAPE.read(Loader.json(lockFile, findings), Strictness.AUTHORED, findings);
    ParsedRun written =
        ParsedRun.read(
            files.root(options, findings),
            files,
            SubmitMachine.of(lock, options),
            options,
            findings);
    return new UnpinnedFiles(
        Mentions.of(RecipeLookup.builder(written, lock, findings).intent()).stream()
            .filter(Mention.OnDisk.class::isInstance)
            .map(Mention.OnDisk.class::cast)
            .filter(file ->
                file.seenAs() != null && (file.isExplicit() || file.use() != Mention.Use.UNKNOWN))
            .toList(),
        Optional.ofNullable(lock.value().recipe())
            .filter(_ -> written.recipe() != null)
            .flatMap(LockedRecipe::whyUnpinned),
        written
            .intent()
            .sourceRoot()
            .value()
            .orElseGet(() -> written.intent().profile().value().workspaceRoot()));
  }
}
