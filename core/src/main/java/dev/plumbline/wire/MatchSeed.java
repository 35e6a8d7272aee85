package dev.plumbline.wire;

import dev.plumbline.contracts.Moves;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * Pairs an earlier run's saved records with a new run's records by the content of their seed rows.
 * The n-th saved record with some content goes to the n-th new one.
 *
 * @param made the earlier run's own columns. Its other columns are those of its seed
 */
public record MatchSeed(
    Preparation preparation,
    BuilderText builder,
    ShardOrder.Seed seed,
    long records,
    List<Segment> segments,
    List<String> made) {
  public static final WorkerCommand<MatchSeed, Reply> COMMAND =
      WorkerCommand.of(
          "match_seed",
          Shapes.object(f ->
              new MatchSeed(
                  f.key("preparation", Preparation.SHAPE, MatchSeed::preparation).required(),
                  BuilderText.declare(f, MatchSeed::builder),
                  f.key("seed", ShardOrder.Seed.SHAPE, MatchSeed::seed).required(),
                  f.key("records", Shapes.LONG_COUNT, MatchSeed::records).required(),
                  f.key("segments", Common.SEGMENTS, MatchSeed::segments).required(),
                  f.key("made", Shapes.STRINGS, MatchSeed::made).required())),
          Shapes.object(f -> new Reply(f.key("moves", Moves.SHAPE, Reply::moves).required())));

  /** From the earlier run's numbers to the new run's. */
  public record Reply(Moves moves) {}
}
