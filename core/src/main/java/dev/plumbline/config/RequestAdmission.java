package dev.plumbline.config;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** How Data Designer slows down when a server is busy, and speeds up again. */
public record RequestAdmission(
    double multiplicativeDecreaseFactor,
    int additiveIncreaseStep,
    int successesUntilIncrease,
    double cooldownSeconds,
    double startupRampSeconds) {

  private static final Shape<Double> FACTOR =
      Coercions.real("a number above 0 and below 1", 0.75, factor -> factor > 0 && factor < 1);
  private static final Shape<Double> POSITIVE = Coercions.real("a number above 0", 2, x -> x > 0);
  private static final Shape<Double> FROM_ZERO = Coercions.real("a number from 0", 0, x -> x >= 0);

  static final Shape<RequestAdmission> SHAPE = Shapes.object(RequestAdmission::declare);

  private static RequestAdmission declare(Fields<RequestAdmission> f) {
    return new RequestAdmission(
        f.key(
                "multiplicative_decrease_factor",
                FACTOR,
                RequestAdmission::multiplicativeDecreaseFactor)
            .doc("Multiplies the concurrency after a 429.")
            .orElse(0.75),
        f.key("additive_increase_step", Coercions.COUNT, RequestAdmission::additiveIncreaseStep)
            .doc("Added to the concurrency after a series of successful requests.")
            .orElse(1),
        f.key("successes_until_increase", Coercions.COUNT, RequestAdmission::successesUntilIncrease)
            .doc("The number of successful requests in that series.")
            .orElse(25),
        f.key("cooldown_seconds", POSITIVE, RequestAdmission::cooldownSeconds)
            .doc("The pause after a 429 response without `Retry-After`.")
            .orElse(2.0),
        f.key("startup_ramp_seconds", FROM_ZERO, RequestAdmission::startupRampSeconds)
            .doc("The time taken to reach full concurrency.")
            .orElse(0.0));
  }
}
