package dev.plumbline.preview;

import dev.plumbline.document.Node;
import dev.plumbline.plan.Addresses;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.wire.Preparation;
import org.jspecify.annotations.Nullable;

/**
 * {@code request.json}: asks a preview's job for the first records of the plan that lies beside it.
 *
 * @param keepSeconds null to leave the job's own setting
 * @param preparation what the worker needs before it loads Data Designer
 */
public record PreviewRequest(
    int records,
    @Nullable Long keepSeconds,
    Node.Mapping builder,
    Preparation preparation,
    Addresses addresses) {
  public static final String FILE = "request.json";
  public static final RecordFormat<PreviewRequest> FORMAT =
      RecordFormat.of(
          "request for a preview",
          f ->
              new PreviewRequest(
                  f.key("records", Shapes.COUNT, PreviewRequest::records).required(),
                  f.key("keep_seconds", Shapes.LONG_INDEX, PreviewRequest::keepSeconds).orNull(),
                  f.key("builder", Shapes.ANY_OBJECT, PreviewRequest::builder).required(),
                  f.key("preparation", Preparation.SHAPE, PreviewRequest::preparation).required(),
                  f.key("addresses", Addresses.SHAPE, PreviewRequest::addresses).required()));
}
