package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds for any valid run. A failure names its seed. */
class PlanPropertiesTest {
  static IntStream seeds() {
    return IntStream.range(0, 150);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void planReadsBackToTheSameBytes(int seed) {
    ResolvedPlan plan = anyRun(seed).plan();
    StoredPlan stored =
        PlanReader.read(new Source("plan.json", Scenario.bytes(plan))).orElseThrow();

    assertThat(Scenario.bytes(stored.plan())).isEqualTo(Scenario.bytes(plan));
    assertThat(stored.digest()).isEqualTo(plan.digest());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void shardsTileTheRange(int seed) {
    ResolvedPlan plan = anyRun(seed).plan();
    long next = 0;
    for (PlannedShard shard : plan.shards()) {
      assertThat(shard.recordRange().startIndex()).isEqualTo(next);
      assertThat(shard.recordRange().length()).isPositive();
      next = shard.recordRange().endIndexExclusive();
    }
    assertThat(next).isEqualTo(plan.invocation().authored().numRecords());
    if (plan.arrayTasks().split() != null) {
      var lengths =
          plan.shards().stream()
              .mapToLong(shard -> shard.recordRange().length())
              .summaryStatistics();
      assertThat(lengths.getMax() - lengths.getMin()).isLessThanOrEqualTo(1);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noPortOrGpuIsClaimedTwiceOnANode(int seed) {
    ResolvedPlan plan = anyRun(seed).plan();
    List<String> claims = new ArrayList<>();
    plan.client().ports().forEach(port -> claims.add(port.nodeIndex() + ":" + port.port()));
    for (ResolvedDeployment deployment : plan.deployments()) {
      deployment.ports().forEach(port -> claims.add(port.nodeIndex() + ":" + port.port()));
      for (int node : deployment.nodeIndices()) {
        deployment
            .replicasOn(node)
            .forEach(replica ->
                IntStream.range(0, replica.gpus())
                    .forEach(i -> claims.add(node + " GPU " + (replica.firstGpu() + i))));
      }
    }
    assertThat(claims).isNotEmpty().doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keyOrderAndYamlOrJsonNeverChangeTheDigest(int seed) {
    Scenario run = anyRun(seed);
    Random random = new Random(seed);
    Source yaml = Source.of("run.yaml", shuffledYaml(run.run(), "\n", random));
    Source profile = Source.of("profile.yaml", shuffledYaml(run.profile(), "\n", random));

    assertThat(
            Scenario.compile(yaml, profile, Scenario.source("lock.json", run.lock()), Options.NONE)
                .orElseThrow()
                .plan()
                .digest())
        .isEqualTo(run.plan().digest());
  }

  private static String shuffledYaml(Node node, String lineStart, Random random) {
    List<String> lines = new ArrayList<>();
    if (node instanceof Node.Mapping object) {
      object
          .entries()
          .forEach(entry ->
              lines.add(
                  entry.name() + ": " + shuffledYaml(entry.value(), lineStart + "  ", random)));
      Collections.shuffle(lines, random);
    } else if (node instanceof Node.Sequence list) {
      list.items().forEach(item -> lines.add("- " + shuffledYaml(item, lineStart + "  ", random)));
    }
    return lines.isEmpty() ? Trees.json(node) : lineStart + String.join(lineStart, lines);
  }

  private static Scenario anyRun(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int gpus = 1 + random.nextInt(16);
    int[] free = {gpus, gpus};
    StringJoiner deployments = new StringJoiner(",", "[", "]");
    StringJoiner models = new StringJoiner(",", "[{alias: critic, provider: cloud},", "]");
    for (int d = random.nextInt(6); d >= 0; d--) {
      int group = random.nextInt(4);
      boolean shares = group < free.length && free[group] > 0;
      int own = shares ? 1 + random.nextInt(free[group]) : gpus;
      int span = shares ? 1 : 1 + random.nextInt(3);
      int[] sizes = IntStream.rangeClosed(1, own).filter(size -> own % size == 0).toArray();
      String resources =
          shares
              ? "shared_node: g" + group + ", gpus_per_node: " + own
              : "nodes: " + span * (1 + random.nextInt(3));
      if (shares) {
        free[group] -= own;
      }
      String alias = d == 0 ? "writer" : "m" + d;
      models.add("{alias: " + alias + "}");
      deployments.add(
          """
          {model_alias: %s, model: org/embedder, server: {type: vllm, image: {name: vllm}},
           resources: {%s}, topology: {tensor_parallel: %s, nodes_per_replica: %s}}
          """
              .formatted(alias, resources, sizes[random.nextInt(sizes.length)], span));
    }
    int shards = 2 + random.nextInt(40);
    long records =
        random.nextBoolean() ? shards + random.nextInt(100) : Long.MAX_VALUE - random.nextInt(100);
    return Scenario.EVERYTHING
        .cluster("/gpus_per_node", Integer.toString(gpus))
        .run("/deployments", deployments.toString())
        .run("/builder/inline/model_configs", models.toString())
        .run("/invocation/num_records", Long.toString(records))
        .run("/array_tasks/count", Integer.toString(shards))
        .run("/array_tasks/split", random.nextBoolean() ? "even" : null);
  }
}
