package dev.plumbline.fit;

import java.util.Optional;

/** What a server's arguments and release mean for the memory of its GPUs. */
public interface MemorySettings {
  /** The longest request, if the arguments set it. */
  Optional<Long> context();

  /** Whether the server sees another configuration than the model's own. */
  boolean overridesConfig();

  /** Whether less than the checkpoint may end up on the GPUs. */
  boolean altersWeights();

  /** Whether each GPU holds whole experts, and not a slice of each. */
  boolean keepsExpertsWhole();

  /** The argument, if any, whose effect on memory has not been measured. */
  Optional<String> unmeasured();

  /** The smallest share of a GPU that the server may take. An unknown release has a range. */
  double leastUtilization();

  double mostUtilization();

  /** The bytes on each GPU that hold neither weights nor the KV cache. */
  double overhead(int vocabulary, int tensorParallel, Gpu gpu);

  /** The most requests that run at once. */
  long sequences(Gpu gpu);

  /** The bytes of one number that is not quantised. */
  int element();

  /** Whether the KV cache takes one byte for each number. */
  boolean narrowsCache();

  /** The method with which the server quantises the weights as it loads them. */
  Optional<String> quantization();
}
