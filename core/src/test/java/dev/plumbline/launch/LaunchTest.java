package dev.plumbline.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Binding;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.Limit;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.lock.Partition;
import dev.plumbline.lock.Qos;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.testing.Scenario;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is decided only when a job is created or starts. */
class LaunchTest {
  private static final String JUDGES_ARGUMENTS = "/deployments/1/server/extra_args";

  @ParameterizedTest
  @CsvSource({
    "0.11.1, false, false",
    "0.18.0, true, false",
    "0.27.1, true, false",
    "0.28.0, true, true"
  })
  void flagsOfAReplicaOnSeveralNodesFollowTheRelease(
      String release, boolean hasTimeout, boolean hasPort) {
    ResolvedPlan plan =
        Scenario.EVERYTHING
            .lock("/images/vllm/inspection/inspection/runtime_version", release)
            .plan();
    ServerCommand second =
        command(plan, 1, Surroundings.example(plan, plan.deployments().getFirst()));
    assertThat(second.server().contains("--distributed-timeout-seconds")).isEqualTo(hasTimeout);
    assertThat(second.environment().containsKey("APPTAINERENV_VLLM_PORT")).isEqualTo(hasPort);
    assertThat(second.environment())
        .containsEntry("APPTAINERENV_VLLM_HOST_IP", new Binding.Literal("ADDRESS1"));
  }

  @Test
  void containerGetsTheSitesSettingsAndNoOtherVariable() {
    ResolvedPlan plan = Scenario.EVERYTHING.cluster("/container_runtime", "enroot").plan();
    Set<String> variables =
        Set.of(
            "https_proxy",
            "NCCL_IB_HCA",
            "NCCL_DEBUG",
            "SSL_CERT_FILE",
            "SCRATCH",
            "PYTHONPATH",
            "AWS_SECRET_ACCESS_KEY");
    ServerCommand command =
        command(
            plan,
            0,
            new Surroundings(
                new AbsolutePath("/hub"),
                false,
                variables,
                List.of(new AbsolutePath("/site/ca.pem")),
                List.of("SCRATCH", "UNSET"),
                null));
    assertThat(option(command, "--export="))
        .contains("https_proxy", "NCCL_IB_HCA", "SSL_CERT_FILE", "SCRATCH")
        .doesNotContain("ALL", "PYTHONPATH", "AWS_SECRET_ACCESS_KEY", "UNSET");
    assertThat(option(command, "--container-mounts=")).contains("/site/ca.pem:/site/ca.pem:ro");
    assertThat(command.environment()).containsEntry("NCCL_DEBUG", new Binding.Literal("WARN"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[] | true | 1",
        "[--download-dir, /tmp/weights] | false | 0",
        "[--tokenizer-revision, v3] | false | 1",
        "[--hf-config-path, org/other] | false | 1"
      })
  void serverIsOfflineOnlyIfItThenLoadsTheSameFiles(
      String arguments, boolean isOffline, int downloads) {
    ResolvedPlan plan = Scenario.EVERYTHING.run(JUDGES_ARGUMENTS, arguments).plan();
    assertThat(HubInput.canBeOffline(plan, plan.deployments().get(1))).isEqualTo(isOffline);
    assertThat(HubInput.of(plan, plan.deployments().get(1))).hasSize(downloads);
  }

  @Test
  void commandThatNamesAnotherRepositoryStaysOnline() {
    ResolvedPlan plain = Scenario.EVERYTHING.plan();
    ResolvedPlan withDraft =
        Scenario.EVERYTHING.run("/deployments/2/server/extra_args", "[--draft=org/small]").plan();
    assertThat(HubInput.canBeOffline(plain, plain.deployments().getLast())).isTrue();
    assertThat(HubInput.canBeOffline(withDraft, withDraft.deployments().getLast())).isFalse();
  }

  @Test
  void serverIsProbedByItsKind() {
    ResolvedPlan plan =
        Scenario.EVERYTHING
            .run(JUDGES_ARGUMENTS, "[--runner, pooling]")
            .run(
                "/builder/inline/columns/0",
                "{name: vector, column_type: embedding, model_alias: embedder, target_column: topic}")
            .plan();
    PlannedWork request = PlannedWork.of(plan, plan.builder().inline());
    assertThat(plan.deployments().stream().map(each -> request.generationType(each.authored())))
        .containsExactly("chat-completion", "pooling", "embedding");
  }

  /**
   * The client has 8 CPUs. The fullest node has two servers of 3 GPUs and two of 1, which want 16
   * more.
   */
  @ParameterizedTest
  @CsvSource({
    "128, 8, '', 24",
    "20, 8, '', 20",
    "40, 16, '', 20",
    "4, 8, '', 8",
    "128, 8, cpu, 12",
    "128, 8, billing, 8"
  })
  void serversGetCpusWithinTheirShareOfANodeAndTheLimits(
      int cpus, int gpus, String limited, int expected) {
    Partition.Access open = new Partition.Access(null, List.of());
    Partition partition =
        new Partition(
            null,
            null,
            0,
            null,
            null,
            null,
            null,
            open,
            open,
            List.of(
                new NodeKind(
                    9, cpus, 1 << 20, null, List.of(), List.of(new Gres("gpu", "h100", gpus)))),
            null,
            null);
    Qos qos =
        new Qos(
            List.of(),
            limited.isEmpty()
                ? List.of()
                : List.of(new Limit(Limit.Kind.MAX_TRES_PER_JOB, limited, 60)));
    Cluster cluster =
        new Cluster(
            "c",
            100,
            100,
            List.of(Cluster.Rule.LIMITS),
            null,
            null,
            Map.of("gpu", partition, "backfill", partition),
            null,
            Map.of("long", qos),
            List.of());
    assertThat(JobCpus.on(cluster, Scenario.EVERYTHING.plan())).isEqualTo(expected);
  }

  private static List<String> option(ServerCommand command, String name) {
    return command.step().stream()
        .filter(word -> word.startsWith(name))
        .flatMap(word -> Stream.of(word.substring(name.length()).split(",", -1)))
        .toList();
  }

  private static ServerCommand command(ResolvedPlan plan, int process, Surroundings surroundings) {
    return ServerCommand.of(
        plan,
        ServerProcess.allOf(plan).get(process),
        Placement.example(plan),
        surroundings,
        new RandomSeeds(plan, 0, 1));
  }
}
