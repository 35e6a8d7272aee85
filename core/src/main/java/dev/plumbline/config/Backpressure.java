package dev.plumbline.config;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** The queue length at which a server starts to refuse requests. */
public record Backpressure(int maxWaitingRequests, @Nullable Integer retryAfterSeconds) {
  static final Shape<Backpressure> SHAPE = Shapes.object(Backpressure::declare);

  private static Backpressure declare(Fields<Backpressure> f) {
    return new Backpressure(
        f.key("max_waiting_requests", Shapes.INDEX, Backpressure::maxWaitingRequests)
            .doc("The longest queue at which a server still takes requests.")
            .orElse(128),
        f.key("retry_after_seconds", Shapes.COUNT, Backpressure::retryAfterSeconds)
            .doc("The `Retry-After` header; null sends none.")
            .nullableOr(1));
  }
}
