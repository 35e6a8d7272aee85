package dev.plumbline.state;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The latest request that asked a deployment whether it is ready. */
public record Probe(
    Timestamp observedAt, Outcome outcome, String reasonCode, String redactedMessage) {
  /** The result of the probe. */
  public enum Outcome {
    SUCCESS,
    FAILURE
  }

  private static final Shape<Outcome> OUTCOME = Shapes.choice(Outcome.values());
  private static final Format REASON =
      Format.of("a word in lower case, of up to 64 characters", "endpoint_ready")
          .matching("[a-z][a-z0-9_]{0,63}");
  static final Shape<Probe> SHAPE =
      Shapes.object(f ->
          new Probe(
              f.key("observed_at", Timestamp.SHAPE, Probe::observedAt).required(),
              f.key("outcome", OUTCOME, Probe::outcome).required(),
              f.key("reason_code", REASON, Probe::reasonCode).required(),
              f.key("redacted_message", StateShapes.NOTE, Probe::redactedMessage).required()));
}
