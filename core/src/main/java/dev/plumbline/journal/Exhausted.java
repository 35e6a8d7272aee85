package dev.plumbline.journal;

import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.RejectManifest;
import java.util.List;

/**
 * {@code exhausted.json}: an attempt's first records that have used up their tries, for {@code
 * plumb rows}.
 */
public record Exhausted(List<RejectManifest.Reject> records) {
  public static final String FILE = "exhausted.json";
  public static final int MOST_RECORDS = 1000;
  public static final RecordFormat<Exhausted> FORMAT =
      RecordFormat.of(
          "list of failed records",
          f ->
              new Exhausted(
                  f.key("records", Shapes.list(RejectManifest.Reject.SHAPE), Exhausted::records)
                      .required()));
}
