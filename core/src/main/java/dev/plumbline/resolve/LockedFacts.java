package dev.plumbline.resolve;

import dev.plumbline.config.JobOptions;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ExtraInputs;
import dev.plumbline.plan.JobQueue;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a plan takes from the lock.
 *
 * @param servers one for each deployment
 */
public record LockedFacts(
    String packageVersion,
    Located<ArtifactReference> runtimeBundle,
    @Nullable Located<AbsolutePath> schedulerBinPath,
    Located<ClientRuntime> clientRuntime,
    List<Server> servers,
    List<Located<HostedProvider>> providers,
    @Nullable Located<Map<String, Pin>> pins,
    Sizing sizing,
    ExtraInputs extraInputs) {
  /**
   * What follows from the cluster's limits and the models' sizes.
   *
   * @param defaults the options that Slurm would choose for a job that names none
   */
  public record Sizing(JobOptions defaults, @Nullable JobQueue queue, List<MemoryBudget> budgets) {}

  /** What runs one deployment's servers: an image, or else a program on the node. */
  public record Server(@Nullable Located<LockedImage> image, @Nullable AbsolutePath executable) {}
}
