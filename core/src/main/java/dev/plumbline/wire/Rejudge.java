package dev.plumbline.wire;

import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.reuse.Judgement;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Shapes;
import java.util.List;

/** Judges an earlier run's values by this run's {@code where} and {@code not_in}. */
public record Rejudge(
    Preparation preparation, BuilderText builder, Rules rules, List<Segment> segments) {
  public static final WorkerCommand<Rejudge, Judgement> COMMAND =
      WorkerCommand.of(
          "rejudge",
          Shapes.object(f ->
              new Rejudge(
                  f.key("preparation", Preparation.SHAPE, Rejudge::preparation).required(),
                  BuilderText.declare(f, Rejudge::builder),
                  f.key("rules", Rules.SHAPE, Rejudge::rules).required(),
                  f.key("segments", Common.SEGMENTS, Rejudge::segments).required())),
          Shapes.object(f ->
              new Judgement(
                  f.key("passed", Ranges.TEXT, Judgement::passed).required(),
                  f.key("failed", Filtered.SHAPE, Judgement::failed).required(),
                  f.key("needs", Common.RULE_NEEDS, Judgement::needs).required())));
}
