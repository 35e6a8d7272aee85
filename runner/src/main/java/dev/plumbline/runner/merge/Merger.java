package dev.plumbline.runner.merge;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Limits;
import dev.plumbline.joins.ShardSet;
import dev.plumbline.joins.VerifiedRun;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.runner.files.AtomicFile;
import dev.plumbline.runner.files.Folders;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.files.Parallel;
import dev.plumbline.runner.files.Sources;
import dev.plumbline.runner.run.Run;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Recorded;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Makes a run's dataset. Several may do so at once: each has a folder of its own, and one rename
 * wins.
 */
public record Merger(Host host, Run run) {
  private static final String RESULT = "collection-result.json";

  /** Does nothing but the last of the bookkeeping if the dataset is there already. */
  public void merge() throws Obstacle {
    MergeRecords records = new MergeRecords(run);
    if (published(records).isEmpty()) {
      Parts.requireFree(destination());
      VerifiedRun proof = prove();
      Recorded<CollectionPlan> plan = records.begin(proof);
      try {
        write(proof, plan);
      } catch (Obstacle obstacle) {
        Folders.discard(staging(plan));
        if (published(records).isEmpty()) {
          records.end(plan, null);
          throw obstacle;
        }
      }
    }
    Recorded<CollectionResult> result = published(records).orElseThrow();
    for (Recorded<CollectionPlan> plan : records.all()) {
      boolean isTheOne = plan.value().collectionId().equals(result.value().collectionId());
      records.end(
          plan,
          isTheOne
              ? new ArtifactReference(
                  run.plan().destination().root().resolve(RESULT), result.digest())
              : null);
      Folders.discard(staging(plan));
    }
  }

  /** The shard join, and each winner's proof with its files read again. */
  public VerifiedRun prove() throws Obstacle {
    ShardSet shards = Obstacle.unless(run.proofs().shards());
    List<VerifiedWinner> winners =
        Parallel.map(
            run.plan().shards(),
            shard -> Obstacle.unless(run.proofs().winner(shard.shardId(), null)));
    return Obstacle.unless(VerifiedRun.of(shards, winners));
  }

  public boolean isPublished() throws Obstacle {
    return published(new MergeRecords(run)).isPresent();
  }

  private void write(VerifiedRun proof, Recorded<CollectionPlan> plan) throws Obstacle {
    Path staging = staging(plan);
    boolean isInRun = run.plan().folder().relativize(run.plan().destination().root()).isPresent();
    try {
      // Outside the run's folder, the dataset is as open to others as any of the person's files.
      var _ = isInRun ? Folders.makePrivate(staging) : Files.createDirectories(staging);
      List<CollectionResult.Part> parts = new ArrayList<>();
      for (DataFile file :
          new Parts(host, run.plan())
              .write(
                  proof.winners().stream().map(VerifiedWinner::candidate).toList(),
                  run.plan().destination().partitions(),
                  staging)) {
        Path path = staging.resolve(file.relativePath().text());
        parts.add(
            new CollectionResult.Part(file, nanos(path, "lastModifiedTime"), nanos(path, "ctime")));
      }
      CollectionResult result =
          new CollectionResult(
              plan.value().collectionId(),
              run.plan().runId(),
              MergeRecords.now(),
              plan.digest(),
              run.plan().invocation().authored().numRecords(),
              parts);
      byte[] bytes =
          Obstacle.unless(CollectionResult.FORMAT.record(RESULT, result)).source().bytes();
      if (isInRun) {
        AtomicFile.createRecord(staging.resolve(RESULT), bytes);
      } else {
        AtomicFile.replace(staging.resolve(RESULT), bytes);
      }
    } catch (IOException failure) {
      throw Obstacle.unwritable(staging, failure);
    }
    Parts.publish(staging, destination());
  }

  /** The result at the destination, if one of this run's own merges wrote it. */
  private Optional<Recorded<CollectionResult>> published(MergeRecords records) throws Obstacle {
    Optional<Recorded<CollectionResult>> result =
        Sources.readRegular(host, destination().resolve(RESULT), Limits.FILE)
            .then(CollectionResult.FORMAT::read)
            .value();
    List<Sha256> own = records.all().stream().map(Recorded::digest).toList();
    return result.filter(each -> own.contains(each.value().collectionPlanSha256()));
  }

  private Path destination() {
    return Parts.real(Path.of(run.plan().destination().root().text()));
  }

  private Path staging(Recorded<CollectionPlan> plan) {
    return destination().resolveSibling(CollectionStatus.stagingOf(plan.digest()));
  }

  private static long nanos(Path file, String time) throws IOException {
    return ((FileTime) Files.getAttribute(file, "unix:" + time)).to(TimeUnit.NANOSECONDS);
  }
}
