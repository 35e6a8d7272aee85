package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shapes;

/**
 * {@code winner.json}: the one candidate that provides the shard's rows. This choice is permanent.
 */
public record ShardWinner(
    AttemptKey key,
    long attemptOrdinal,
    ArtifactReference candidateManifest,
    Timestamp publishedAt) {
  public static final RecordFormat<ShardWinner> FORMAT =
      RecordFormat.of("winner", ShardWinner::declare);

  private static ShardWinner declare(Fields<ShardWinner> f) {
    return new ShardWinner(
        AttemptKey.declare(f, ShardWinner::key),
        f.key("attempt_ordinal", Shapes.LONG_COUNT, ShardWinner::attemptOrdinal).required(),
        f.key("candidate_manifest", ArtifactReference.SHAPE, ShardWinner::candidateManifest)
            .required(),
        f.key("published_at", Timestamp.SHAPE, ShardWinner::publishedAt).required());
  }
}
