package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Timestamp;

/** The common fields of retry statuses and merge statuses. Each status tracks one submission. */
public sealed interface JournalStatus permits RetryStatus, CollectionStatus {
  /** The name of its folder. */
  Identifier id();

  RunId runId();

  /** The {@code plan.json} in the same folder. */
  ArtifactReference plan();

  long revision();

  Timestamp updatedAt();

  /** Whether this status can no longer change. */
  boolean isFinal();
}
