package dev.plumbline.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.servers.ServerKind;

/**
 * Gives each replica of each attempt its own random seed. With one shared seed, which is vLLM's
 * default, servers that get the same prompts give the same answers.
 */
public record RandomSeeds(ResolvedPlan plan, int shard, long attempt) {

  /** Odd, so that no two positions share a seed, and large, so that no two seeds are neighbours. */
  private static final long STRIDE = 0x9E3779B1L;

  private static final long ATTEMPTS_PER_RESTART = 1009;

  /**
   * A server that is started again must not repeat its first answers. No attempt has these seeds.
   */
  public RandomSeeds afterRestarts(int restarts) {
    return new RandomSeeds(plan, shard, attempt + restarts * ATTEMPTS_PER_RESTART);
  }

  /**
   * The seed is below 2^32, and is the same for all ranks of a replica. A seed in the run file
   * changes the seeds of all replicas.
   */
  long of(ServerProcess process) {
    long position = 0;
    long replicas = 0;
    for (ResolvedDeployment deployment : plan.deployments()) {
      if (deployment.deploymentId().equals(process.deployment().deploymentId())) {
        position = replicas + process.replica();
      }
      replicas += deployment.topology().replicaCount();
    }
    position += ((attempt - 1) * plan.shards().size() + shard) * replicas;
    String base = ServerKind.of(process.server()).randomSeed(process.server()).orElse("");
    long start =
        Long.parseLong(Sha256.of((plan.runId() + " " + base).getBytes(UTF_8)).hex(), 0, 8, 16);
    return (start + position * STRIDE) & 0xFFFF_FFFFL;
  }
}
