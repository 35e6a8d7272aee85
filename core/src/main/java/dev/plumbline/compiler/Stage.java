package dev.plumbline.compiler;

import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.Pin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which stage of a run file to compile, and what the stages before it have given.
 *
 * @param ofRecipe the stages of the recipe's workflow. Empty if the run file lists the stages
 * @param seed null for the first stage
 */
public record Stage(
    int index,
    List<LockedRecipe.Stage> ofRecipe,
    @Nullable Seed seed,
    List<Shaping.EarlierStage> earlier) {
  /**
   * The rows of the stage before, or the file that replaces them.
   *
   * @param isOpen whether those rows are not made yet. The other facts then only stand in for
   *     theirs
   */
  public record Seed(AbsolutePath path, Sha256 pin, long rows, boolean isOpen) {
    public static Seed open(long rows) {
      return new Seed(new AbsolutePath("/the-stage-before"), Sha256.of(new byte[0]), rows, true);
    }
  }

  public boolean isOpen() {
    return seed != null && seed.isOpen;
  }

  /** A stage's lock never has its seed, and so stays the same when that is made. */
  public Lock fill(Lock lock) {
    return seed == null ? lock : lock.withSeed(seed.path, new Pin.Content(seed.pin), seed.rows);
  }

  /** Undoes {@link #fill}. */
  public Lock leaveOpen(Lock lock) {
    return seed == null ? lock : lock.withSeed(seed.path, null, 0);
  }
}
