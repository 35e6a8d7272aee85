package dev.plumbline.stages;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.RunId;
import dev.plumbline.reconcile.RunState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far a workflow is, and which stage to start next.
 *
 * @param latest what has become of the last of {@link #runs}. Null if there is none
 */
public record StageProgress(int stages, List<StageEntry> journal, @Nullable Latest latest) {
  /** {@code isEmpty} is true for a run that was allowed to end without rows, and has. */
  public record Latest(RunState state, boolean isEmpty) {}

  /** The run of each stage that has begun. */
  public static List<RunId> runsIn(List<StageEntry> journal) {
    Map<Integer, RunId> byStage = new TreeMap<>();
    for (StageEntry entry : journal) {
      if (entry instanceof StageEntry.Start(int stage, RunId run)) {
        byStage.put(stage, run);
      }
    }
    return List.copyOf(byStage.values());
  }

  public List<RunId> runs() {
    return runsIn(journal);
  }

  /** The stage to start now. It is the latest one again if the user has asked to continue. */
  public OptionalInt next() {
    if (last() instanceof StageEntry.Cancel
        || last() instanceof StageEntry.Refuse
        || isComplete()) {
      return OptionalInt.empty();
    }
    if (isBetweenStages()) {
      return OptionalInt.of(runs().size());
    }
    return last() instanceof StageEntry.Continue
        ? OptionalInt.of(runs().size() - 1)
        : OptionalInt.empty();
  }

  public RunState state() {
    if (isComplete()) {
      return RunState.SUCCEEDED;
    }
    if (next().isPresent()) {
      return RunState.RUNNING;
    }
    if (!isBetweenStages()) {
      return requireNonNull(latest).state;
    }
    return last() instanceof StageEntry.Cancel ? RunState.CANCELLED : RunState.FAILED;
  }

  public Optional<String> refusal() {
    return last() instanceof StageEntry.Refuse(String reason)
        ? Optional.of(reason)
        : Optional.empty();
  }

  /** Whether no stage's run is unfinished. */
  public boolean isBetweenStages() {
    return latest == null || latest.state == RunState.SUCCEEDED;
  }

  private boolean isComplete() {
    return latest != null
        && latest.state == RunState.SUCCEEDED
        && (latest.isEmpty || runs().size() == stages);
  }

  private @Nullable StageEntry last() {
    return journal.isEmpty() ? null : journal.getLast();
  }
}
