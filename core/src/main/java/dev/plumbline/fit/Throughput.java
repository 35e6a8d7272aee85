package dev.plumbline.fit;

import dev.plumbline.lock.ModelShape;
import dev.plumbline.plan.MemoryBudget;
import java.util.Optional;

/**
 * A rough estimate of a replica's speed, good only for comparing sizes of the same model.
 *
 * <p>Each step of generation reads the weights and the cache in use, and makes one token for each
 * running request. With a small cache few requests run, and nearly all the time goes to the
 * weights.
 *
 * @param perGpu tokens for each GPU, in no particular unit
 * @param isCacheSmall whether the cache limits the requests, and is under a fifth of the weights
 */
public record Throughput(double perGpu, boolean isCacheSmall) {
  /** The assumed length of a running request, with its prompt. */
  private static final long TOKENS = 2048;

  /** Each doubling of the size adds communication between the GPUs. */
  private static final double KEPT_PER_DOUBLING = 0.8;

  private static final double SMALL_CACHE = 0.2;
  private static final double MIB = 1 << 20;

  /** Empty without an estimate of the memory. */
  public static Optional<Throughput> of(Fit fit) {
    ModelShape shape = fit.model().shape();
    if (shape == null
        || fit.gpu() == null
        || !(fit.budget() instanceof MemoryBudget.Estimate memory)) {
      return Optional.empty();
    }
    double perRequest =
        fit.cacheBytesPerToken(shape, shape.layers()) * Math.min(TOKENS, memory.context()) / MIB;
    double wanted = perRequest * fit.server().sequences(fit.gpu());
    double cache = Math.min(wanted, (double) Math.max(0, memory.pool()));
    double doublings = StrictMath.log(fit.tensorParallel()) / StrictMath.log(2);
    return Optional.of(
        new Throughput(
            cache
                / perRequest
                / (memory.weights() + cache)
                / fit.tensorParallel()
                * StrictMath.pow(KEPT_PER_DOUBLING, doublings),
            cache < wanted && cache < SMALL_CACHE * memory.weights()));
  }
}
