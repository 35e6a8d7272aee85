package dev.plumbline.plan;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.List;

/** How one deployment is expected to use the memory of each of its GPUs. No job depends on it. */
public sealed interface MemoryBudget {
  Shape<MemoryBudget> SHAPE =
      Shapes.tagged(
          "verdict",
          "compile the plan again",
          List.of(
              Variant.of(Estimate.class, Estimate.SHAPE, "fits", "tight", "unlikely"),
              Variant.of(Unknown.class, Unknown.SHAPE, "unknown")));

  /** Whether the server should start. */
  enum Verdict {
    FITS,
    TIGHT,
    UNLIKELY
  }

  /**
   * In MiB, for the GPU with the least room.
   *
   * @param budget the part of the GPU that the server claims
   * @param request the cache that one request of {@code context} tokens takes
   */
  record Estimate(
      Verdict verdict,
      long gpu,
      long budget,
      long weights,
      long overhead,
      long request,
      long context)
      implements MemoryBudget {
    static final Shape<Estimate> SHAPE = Shapes.object(Estimate::declare);

    /** What is left for the KV cache. */
    public long pool() {
      return budget - weights - overhead;
    }

    private static Estimate declare(Fields<Estimate> f) {
      return new Estimate(
          f.key("verdict", Shapes.choice(Verdict.values()), Estimate::verdict).required(),
          f.key("gpu_mib", Shapes.LONG_INDEX, Estimate::gpu).required(),
          f.key("budget_mib", Shapes.LONG_INDEX, Estimate::budget).required(),
          f.key("weights_mib", Shapes.LONG_INDEX, Estimate::weights).required(),
          f.key("overhead_mib", Shapes.LONG_INDEX, Estimate::overhead).required(),
          f.key("request_mib", Shapes.LONG_INDEX, Estimate::request).required(),
          f.key("context", Shapes.LONG_COUNT, Estimate::context).required());
    }
  }

  /** No estimate can be made. */
  record Unknown(String reason) implements MemoryBudget {
    static final Shape<Unknown> SHAPE =
        Shapes.object(f -> {
          f.constant("verdict", Shapes.word("unknown"), "");
          return new Unknown(f.key("reason", Format.TEXT, Unknown::reason).required());
        });
  }
}
