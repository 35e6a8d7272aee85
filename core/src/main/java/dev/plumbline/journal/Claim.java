package dev.plumbline.journal;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Fields;
import dev.plumbline.state.RecordFormat;

/** {@code claim.json}: the process that first started as an attempt's job, and when. */
public record Claim(ProcessId author, Timestamp at) {
  public static final RecordFormat<Claim> FORMAT = RecordFormat.of("claim", Claim::declare);

  private static Claim declare(Fields<Claim> f) {
    return new Claim(
        f.key("author", ProcessId.SHAPE, Claim::author).required(),
        f.key("at", Timestamp.SHAPE, Claim::at).required());
  }
}
