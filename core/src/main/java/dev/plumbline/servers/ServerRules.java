package dev.plumbline.servers;

import dev.plumbline.config.Deployment;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One type's own rules for a deployment. They are policy: the compiler applies them, in this order,
 * and the reader of a stored plan does not. Where a {@code release} is null, it is not known.
 */
public interface ServerRules {
  /**
   * What the builder asks of a deployment.
   *
   * @param tools the {@code tool_alias} of the first column that offers tools to the model
   */
  record Requests(Optional<Located<Long>> maxTokens, Optional<Place> tools) {}

  /** The replicas that each node of a deployment has, and the place that counts the node's GPUs. */
  record NodeReplicas(int count, Place gpus) {}

  /** Needs only the run file and the builder. */
  default void arguments(Located<Deployment> deployment, Requests requests, Findings findings) {}

  /** Applies under a lock without pins, which cannot pin what an option loads. */
  default void withoutPins(Located<Deployment> deployment, Findings findings) {}

  /** Applies once the model's files have been read. */
  default void withModel(
      Located<Deployment> deployment,
      Requests requests,
      LockedModel model,
      @Nullable String release,
      Findings findings) {}

  /** Applies under a lock with pins. */
  default void withPins(
      Located<Deployment> deployment,
      NodeReplicas replicas,
      @Nullable String release,
      Findings findings) {}

  /**
   * Finds servers that would all start from one random seed, and so repeat each other's answers.
   */
  default void randomSeed(Located<Deployment> deployment, Findings findings) {}
}
