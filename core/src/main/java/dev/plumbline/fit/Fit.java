package dev.plumbline.fit;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.lock.LockedModel;
import dev.plumbline.lock.ModelShape;
import dev.plumbline.plan.MemoryBudget;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One model under one server. A {@link Failure} assumes the most GPU memory that is possible and no
 * overhead, so it is certain. The {@link #budget} assumes the least GPU memory, and is an estimate.
 *
 * @param gpu null where its memory is not known
 */
public record Fit(
    LockedModel model, MemorySettings server, @Nullable Gpu gpu, int tensorParallel, int stages) {
  public static final double GIB = 1 << 30;

  private static final double MIB = 1 << 20;
  private static final double SPARE = 2 * GIB;
  private static final int VOCABULARY_PADDING = 64;

  /**
   * A checkpoint of an unknown type may have parts that stay unloaded, such as a vision tower or
   * draft layers.
   */
  private static final double LEAST_SHARE_LOADED = 0.85;

  /** Why the server cannot start. Sizes are bytes on one GPU. */
  public sealed interface Failure {}

  /** {@code count} of something cannot be divided evenly among a replica's GPUs. */
  public record Indivisible(long count, String things) implements Failure {}

  /** The weights alone are more than the server may claim. */
  public record TooHeavy(double weights, double budget) implements Failure {}

  /** The weights leave too little for one request of the full context. */
  public record TooLong(long context, double need, double room) implements Failure {}

  public Fit on(int gpus) {
    return new Fit(model, server, gpu, gpus, stages);
  }

  public Fit across(int nodes) {
    return new Fit(model, server, gpu, tensorParallel, nodes);
  }

  /** Whether the GPUs of a replica can share the model's heads and vocabulary. */
  public boolean divides() {
    return server.overridesConfig() || indivisible().isEmpty();
  }

  public Optional<Failure> failure() {
    return server.overridesConfig() ? Optional.empty() : indivisible().or(this::tooLarge);
  }

  public boolean hasRoomToSpare() {
    return failure().isEmpty()
        && budget() instanceof MemoryBudget.Estimate estimate
        && estimate.verdict() == MemoryBudget.Verdict.FITS;
  }

  public MemoryBudget budget() {
    ModelShape shape = model.shape();
    if (gpu == null) {
      return new MemoryBudget.Unknown(
          "the GPU's memory is not known: give the profile a `gpu_memory`");
    }
    Optional<String> whyNoEstimate = whyNoEstimate();
    if (shape == null || whyNoEstimate.isPresent()) {
      return new MemoryBudget.Unknown(whyNoEstimate.orElseThrow());
    }
    long context = context().orElseThrow();
    double budget = gpu.least() * GIB * server.leastUtilization();
    // MXFP4 is padded as it is loaded.
    double weights = weights().orElseThrow() * (isQuantisedBy("mxfp4") ? 1.06 : 1);
    double overhead = server.overhead(shape.vocabulary(), tensorParallel, gpu);
    double pool = budget - weights - overhead;
    double request = cacheBytesPerToken(shape, shape.layers()) * context;
    MemoryBudget.Verdict verdict =
        pool < cacheBytesPerToken(shape, shape.fullLayers()) * context
            ? MemoryBudget.Verdict.UNLIKELY
            : pool - request < SPARE ? MemoryBudget.Verdict.TIGHT : MemoryBudget.Verdict.FITS;
    return new MemoryBudget.Estimate(
        verdict,
        mib(gpu.least() * GIB),
        mib(budget),
        mib(weights),
        mib(overhead),
        mib(request),
        context);
  }

  /** The longest context, in multiples of 1024, that leaves spare memory; empty if none does. */
  public Optional<Long> roomyContext() {
    return contextLeaving(SPARE);
  }

  /** The longest context that fits without spare memory. */
  public Optional<Long> tightContext() {
    return contextLeaving(0);
  }

  private Optional<Long> contextLeaving(double spare) {
    ModelShape shape = model.shape();
    if (shape == null || !(budget() instanceof MemoryBudget.Estimate estimate)) {
      return Optional.empty();
    }
    // Subtract 1 MiB for each of the three rounded figures.
    double room = (estimate.pool() - 3) * MIB - spare;
    long tokens = (long) (room / cacheBytesPerToken(shape, shape.layers())) / 1024 * 1024;
    return Optional.of(Math.min(tokens, requireNonNullElse(model.context(), Integer.MAX_VALUE)))
        .filter(length -> length > 0);
  }

  /** The width of an expert on one GPU, if that is not a whole number of quantised blocks. */
  public OptionalInt brokenBlock() {
    ModelShape shape = model.shape();
    int block = shape == null || shape.quantization() == null ? 0 : shape.quantization().block();
    return shape == null
            || block == 0
            || server.keepsExpertsWhole()
            || shape.expertWidth() % ((long) tensorParallel * block) == 0
        ? OptionalInt.empty()
        : OptionalInt.of(shape.expertWidth() / tensorParallel);
  }

  private Optional<Failure> indivisible() {
    ModelShape shape = model.shape();
    if (model.heads() != null && model.heads() % tensorParallel != 0) {
      return Optional.of(new Indivisible(model.heads(), "attention heads"));
    }
    if (shape == null) {
      return Optional.empty();
    }
    // With more GPUs than KV heads, each head is copied.
    if (shape.latentSize() == 0
        && shape.kvHeads() % tensorParallel != 0
        && tensorParallel % shape.kvHeads() != 0) {
      return Optional.of(new Indivisible(shape.kvHeads(), "KV heads"));
    }
    long padded = Math.ceilDiv((long) shape.vocabulary(), VOCABULARY_PADDING) * VOCABULARY_PADDING;
    return padded % tensorParallel == 0
        ? Optional.empty()
        : Optional.of(new Indivisible(padded, "vocabulary entries"));
  }

  private Optional<Failure> tooLarge() {
    if (gpu == null || server.altersWeights() || weights().isEmpty()) {
      return Optional.empty();
    }
    double budget = gpu.most() * GIB * server.mostUtilization();
    double weights = weights().getAsDouble();
    ModelShape shape = model.shape();
    if (weights * (shape == null ? LEAST_SHARE_LOADED : 1) > budget) {
      return Optional.of(new TooHeavy(weights, budget));
    }
    if (shape == null || whyNoEstimate().isPresent()) {
      return Optional.empty();
    }
    long context = context().orElseThrow();
    double need = cacheBytesPerToken(shape, shape.fullLayers()) * context;
    return weights + need > budget
        ? Optional.of(new TooLong(context, need, budget - weights))
        : Optional.empty();
  }

  private Optional<String> whyNoEstimate() {
    if (model.shape() == null) {
      return Optional.of(
          model.type() == null
              ? "the model has no `config.json` that describes it"
              : "there is no estimate for this model of type `" + model.type() + "`");
    }
    return server
        .unmeasured()
        .or(() -> weights().isEmpty() ? Optional.of("--quantization") : Optional.empty())
        .map(argument -> "there is no estimate with this `" + argument + "`")
        .or(() ->
            context().isEmpty()
                ? Optional.of("the model states no context length")
                : Optional.empty());
  }

  private Optional<Long> context() {
    return server.context().or(() -> Optional.ofNullable(model.context()).map(Integer::longValue));
  }

  /** The bytes of weights on the fullest GPU. Each end of a pipeline has one embedding table. */
  private OptionalDouble weights() {
    ModelShape shape = model.shape();
    if (shape == null) {
      return model.checkpointBytes() == null || server.quantization().isPresent()
          ? OptionalDouble.empty()
          : OptionalDouble.of((double) model.checkpointBytes() / tensorParallel / stages);
    }
    double table = (double) shape.vocabulary() * shape.hiddenSize() * server.element();
    double embeddings = shape.tiedEmbeddings() ? table : 2 * table;
    double share = (double) Math.ceilDiv(shape.layers(), stages) / shape.layers();
    return layerBytes(shape, embeddings).stream()
        .map(layers -> (layers * share + (stages == 1 ? embeddings : table)) / tensorParallel)
        .findFirst();
  }

  private OptionalDouble layerBytes(ModelShape shape, double embeddings) {
    ModelShape.Quantization stored = shape.quantization();
    if (stored == null && server.quantization().isPresent()) {
      return server.quantization().get().equals("fp8")
          ? OptionalDouble.of((double) shape.layerParameters())
          : OptionalDouble.empty();
    }
    if (model.checkpointBytes() != null) {
      double widening = stored == null ? server.element() / 2.0 : 1;
      return OptionalDouble.of(Math.max(0, model.checkpointBytes() * widening - embeddings));
    }
    double bytes = stored == null ? server.element() : stored.bits() / 8.0;
    return OptionalDouble.of(shape.layerParameters() * bytes);
  }

  /** The cache bytes for one token on one GPU, if {@code layers} layers cache it. */
  double cacheBytesPerToken(ModelShape shape, int layers) {
    boolean narrow =
        server.narrowsCache()
            || (shape.quantization() != null && shape.quantization().narrowsCache());
    double numbers =
        shape.latentSize() > 0
            ? shape.latentSize()
            : 2.0 * Math.max(1, shape.kvHeads() / tensorParallel) * shape.headSize();
    return Math.ceilDiv(layers, stages) * numbers * (narrow ? 1 : server.element());
  }

  private boolean isQuantisedBy(String method) {
    ModelShape shape = model.shape();
    return shape != null
        && shape.quantization() != null
        && shape.quantization().method().equals(method);
  }

  private static long mib(double bytes) {
    return Math.round(bytes / MIB);
  }
}
