package dev.plumbline.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.compiler.Options;
import dev.plumbline.config.Binding;
import dev.plumbline.contracts.RunId;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.testing.Scenario;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RandomSeedsTest {
  private static final ResolvedPlan PLAN = Scenario.EVERYTHING.plan();

  @Test
  void everyReplicaOfEveryAttemptOfEveryCopyHasItsOwnAndItsRanksShareIt() {
    ResolvedPlan copy =
        Scenario.EVERYTHING.with(new Options(null, List.of(), new RunId("copy"))).plan();
    Map<String, Set<Long>> byReplica = new HashMap<>();
    for (ResolvedPlan plan : List.of(PLAN, copy)) {
      for (int position = 0; position < 4 * 5; position++) {
        for (ServerProcess process : ServerProcess.allOf(plan)) {
          byReplica
              .computeIfAbsent(
                  plan.runId() + " " + position + " " + process.name().replaceFirst("-rank.*", ""),
                  _ -> new HashSet<>())
              .add(new RandomSeeds(plan, position % 4, 1 + position / 4).of(process));
        }
      }
    }
    assertThat(byReplica.values())
        .hasSize(2 * 20 * 8)
        .allMatch(seeds -> seeds.size() == 1)
        .doesNotHaveDuplicates()
        .flatMap(seeds -> seeds)
        .allMatch(seed -> (long) seed >= 0 && (long) seed < 1L << 32);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"[--seed, '7', --max-model-len, '8192']", "[--max-model-len, '8192', --seed=7]"})
  void usersSeedIsABaseAndNotPassedOn(String arguments) {
    ResolvedPlan plan =
        Scenario.EVERYTHING
            .run("/deployments/0/server/extra_args", arguments)
            .with(new Options(null, List.of(), PLAN.runId()))
            .plan();
    List<String> words = command(plan, 0).server();
    assertThat(words).filteredOn(word -> word.startsWith("--seed")).containsExactly("--seed");
    assertThat(words).endsWith("--max-model-len", "8192").doesNotContain("7");
    assertThat(words.get(words.indexOf("--seed") + 1)).isNotIn(command(PLAN, 0).server());
  }

  @Test
  void commandGetsItAsAWordAndAsAVariable() {
    ResolvedPlan plan =
        Scenario.EVERYTHING
            .run("/deployments/2/server/command", "[serve, '--port={port}', '{seed}']")
            .plan();
    ServerCommand command = command(plan, ServerProcess.allOf(plan).size() - 1);
    assertThat(command.server().getLast()).matches("[0-9]+");
    assertThat(command.environment())
        .containsEntry(
            Containers.APPTAINER_PREFIX + "PLUMB_SEED",
            new Binding.Literal(command.server().getLast()));
  }

  private static ServerCommand command(ResolvedPlan plan, int process) {
    return ServerCommand.of(
        plan,
        ServerProcess.allOf(plan).get(process),
        Placement.example(plan),
        Surroundings.example(plan, plan.deployments().getFirst()),
        new RandomSeeds(plan, 0, 1));
  }
}
