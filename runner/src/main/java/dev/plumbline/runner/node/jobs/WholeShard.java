package dev.plumbline.runner.node.jobs;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.CutAnswers;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Usage;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.store.Attachments;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A shard that is exactly one shard of the run that it reuses needs no worker: its files are linked
 * into place.
 */
final class WholeShard {
  private static final String FILE = "rows.parquet";

  private WholeShard() {}

  /**
   * Empty for any other shard. The product states the pinned digests, so the winner join notices a
   * changed file.
   */
  static Optional<Attempt.Product> link(Attempt attempt)
      throws AttemptStoppedException, RunnerException {
    ResolvedPlan plan = attempt.run().plan();
    RecordRange records = attempt.shard().recordRange();
    Reuse.Saved saved =
        Stream.ofNullable(plan.reuse())
            .flatMap(reuse -> reuse.parts().stream())
            .filter(part ->
                part.isWhole()
                    && part.records().equals(List.of(records))
                    && part.saved().rows().size() == 1)
            .map(part -> part.saved().copiedTo(plan.folder()))
            .findFirst()
            .orElse(null);
    Reuse.ShardOutput output = saved == null ? null : saved.output();
    // A worker counts the cut answers that the rows have.
    if (plan.invocation().authored().cutAnswers() == CutAnswers.KEEP
        || !plan.keep().keepsAll()
        || saved == null
        || saved.moves() != null
        || output == null
        || !output.order().equals(List.of(records))) {
      return Optional.empty();
    }
    Path rows = Path.of(attempt.output().text(), FILE);
    Path beside = rows.resolveSibling(AttachmentList.FOLDER);
    link(saved.rows().getFirst(), rows);
    for (Map.Entry<String, ArtifactReference> each : saved.attachments().entrySet()) {
      link(each.getValue(), beside.resolve(each.getKey()));
    }
    List<DataFile> attachments = Attachments.in(beside);
    for (DataFile file : attachments) {
      if (!file.sha256()
          .equals(requireNonNull(saved.attachments().get(file.relativePath().text())).sha256())) {
        throw new AttemptStoppedException(
            Failure.Cause.PIN_CHANGED,
            "the copy of the reused file `{}` has changed",
            file.relativePath());
      }
    }
    attempt.account(
        new Account(
            attempt.now(),
            Usage.NONE,
            List.of(),
            0,
            0,
            null,
            null,
            List.of(),
            List.of(),
            List.of()));
    RelativePath listed = attempt.inDataset(attempt.output().resolve(FILE));
    return Optional.of(
        new Attempt.Product(
            List.of(
                new DataFile(
                    listed, saved.rows().getFirst().sha256(), Reads.size(rows), records.length())),
            output.schema(),
            List.of(),
            new AttachmentList(attachments, output.pendingProcessors())));
  }

  private static void link(ArtifactReference copy, Path target)
      throws AttemptStoppedException, RunnerException {
    try {
      Folders.make(requireNonNull(target.getParent()));
      Files.createLink(target, Path.of(copy.path().text()));
      AtomicFile.syncFolder(requireNonNull(target.getParent()));
    } catch (NoSuchFileException _) {
      throw new AttemptStoppedException(
          Failure.Cause.PIN_CHANGED, "`{}`, a copy of reused rows, is gone", copy.path());
    } catch (IOException failure) {
      throw RunnerException.unwritable(target, failure);
    }
  }
}
