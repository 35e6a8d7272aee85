package dev.plumbline.fit;

import dev.plumbline.lock.ModelShape;
import dev.plumbline.plan.MemoryBudget;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A rough estimate of what a token costs, good only for comparing sizes of the same model.
 *
 * <p>Each step of generation reads the weights once, and makes one token for each running request.
 * More GPUs have room for more requests, which share that reading. But they must add up their
 * results in each layer, and they all wait for the work that is not divided.
 *
 * @param gpuSeconds for one token of an answer, summed over a stage's GPUs. The layers' arithmetic
 *     is left out, since its sum is the same at every size
 * @param isCacheSmall whether the cache limits the requests, and is under a fifth of the weights
 */
public record Throughput(double gpuSeconds, boolean isCacheSmall) {
  /** The assumed tokens of a request. */
  private static final double PROMPT = 2048;

  private static final double ANSWER = 2048;

  /** An H100's bytes a second: from its memory, and in one direction over NVLink. */
  private static final double MEMORY_SPEED = 3.35e12;

  private static final double LINK_SPEED = 450e9;

  /**
   * Scheduling, sampling and sending a token, which more GPUs do not speed up. It is about what a
   * token takes with a model so small that nothing else counts.
   */
  private static final double UNDIVIDED_SECONDS = 40e-6;

  private static final double SMALL_CACHE = 0.2;
  private static final double MIB = 1 << 20;

  /** Of equally fast sizes, the first. Each size must have an estimate of its memory. */
  public static int fastest(Fit fit, List<Integer> sizes) {
    return Collections.min(
        sizes, Comparator.comparingDouble(size -> of(fit.on(size)).orElseThrow().gpuSeconds));
  }

  /** Empty without an estimate of the memory. */
  public static Optional<Throughput> of(Fit fit) {
    ModelShape shape = fit.model().shape();
    if (shape == null
        || fit.gpu() == null
        || !(fit.budget() instanceof MemoryBudget.Estimate memory)) {
      return Optional.empty();
    }
    // On average, a running request has half of its answer.
    double request =
        cacheBytes(fit, shape, Math.min(PROMPT + ANSWER / 2, (double) memory.context()));
    double weights = memory.weights() * MIB;
    double wanted = request * fit.server().sequences(fit.gpu());
    double cache = Math.min(wanted, Math.max(0, memory.pool()) * MIB);
    double running = cache / request;
    double seconds =
        (weights / running + request) / MEMORY_SPEED
            + sentBytes(fit, shape) / LINK_SPEED
            + UNDIVIDED_SECONDS;
    return Optional.of(
        new Throughput(
            seconds * fit.tensorParallel(), cache < wanted && cache < SMALL_CACHE * weights));
  }

  /** One request's cache on one GPU. A layer with a sliding window keeps only that window. */
  private static double cacheBytes(Fit fit, ModelShape shape, double tokens) {
    double inWindow = shape.window() == null ? tokens : Math.min(tokens, shape.window());
    return fit.cacheBytesPerToken(shape, shape.fullLayers()) * tokens
        + fit.cacheBytesPerToken(shape, shape.layers() - shape.fullLayers()) * inWindow;
  }

  /**
   * What one GPU sends for a token of an answer, and for that token's share of the prompt. Each
   * layer adds up the hidden state twice, and each sum sends the other GPUs' parts twice. The
   * logits are gathered once.
   */
  private static double sentBytes(Fit fit, ModelShape shape) {
    double sums = 2.0 * Math.ceilDiv(shape.layers(), fit.stages()) * (PROMPT + ANSWER) / ANSWER;
    double numbers = sums * 2 * shape.hiddenSize() + shape.vocabulary();
    return numbers * fit.server().element() * (fit.tensorParallel() - 1) / fit.tensorParallel();
  }
}
