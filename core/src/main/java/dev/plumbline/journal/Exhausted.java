package dev.plumbline.journal;

import dev.plumbline.contracts.Reject;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import java.util.List;

/**
 * {@code exhausted.json}: the records that have used up their tries. It has only the first of them
 * until the attempt ends.
 */
public record Exhausted(List<Reject> records) {
  public static final String FILE = "exhausted.json";
  public static final int MOST_RECORDS = 1000;
  public static final RecordFormat<Exhausted> FORMAT =
      RecordFormat.large(
          "list of failed records",
          f ->
              new Exhausted(
                  f.key("records", Shapes.list(Reject.SHAPE), Exhausted::records).required()));
}
