package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Timestamp;

/** What the statuses of retries and of merges have in common: each follows one submission. */
public sealed interface JournalStatus permits RetryStatus, CollectionStatus {
  /** The name of its folder. */
  Identifier id();

  RunId runId();

  /** The {@code plan.json} beside it. */
  ArtifactReference plan();

  long revision();

  Timestamp updatedAt();

  /** Whether nothing may follow it. */
  boolean isFinal();
}
