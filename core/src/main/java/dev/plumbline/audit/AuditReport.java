package dev.plumbline.audit;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Diagnostic;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that an audit found.
 *
 * @param runId null if the plan cannot be read
 * @param validWinners the number of shards that have a winner and no error
 * @param merged whether a merge has succeeded
 * @param parts only the parts that have diagnostics: the run first, and then its shards
 * @param outside merged datasets that were not checked, because they are outside the folder of a
 *     copied run
 */
public record AuditReport(
    @Nullable RunId runId,
    int shards,
    int validWinners,
    boolean merged,
    List<Part> parts,
    List<AbsolutePath> outside) {
  /** The findings of one shard, or of the run as a whole if {@code shard} is null. */
  public record Part(@Nullable ShardId shard, List<Diagnostic> diagnostics) {
    boolean isDamaged() {
      return diagnostics.stream().anyMatch(Diagnostic::isError);
    }
  }

  public List<Diagnostic> diagnostics() {
    return parts.stream().flatMap(part -> part.diagnostics.stream()).toList();
  }

  public boolean holds() {
    return parts.stream().noneMatch(Part::isDamaged);
  }

  public List<ShardId> damagedShards() {
    return parts.stream()
        .filter(Part::isDamaged)
        .flatMap(part -> Stream.ofNullable(part.shard))
        .toList();
  }
}
