package dev.plumbline.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Output;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.plan.Port;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedOutput;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExtensionsTest {
  private static final Scenario BASE = Scenario.EVERYTHING;

  @ParameterizedTest
  @CsvSource({
    "12:00:00, 12:00:00",
    "90:00:01, 90:00:01",
    "90, 01:30:00",
    "0100, 01:40:00",
    "30:01, 00:31:00",
    "4:00:00, 04:00:00",
    "100:00:00, 4-04:00:00",
    "1-12, 1-12:00:00",
    "2-0:30, 2-00:30:00",
    "0-1:2:3, 01:03:00",
    "00:90:00, 01:30:00"
  })
  void everySlurmTimeFormWithoutQuotes(String written, String stored) {
    Source run = Source.of("run.yaml", Scenario.text("run.yaml").replace("\"1-12\"", written));

    assertThat(
            Scenario.compile(
                    run,
                    Scenario.source("p.json", BASE.profile()),
                    Scenario.source("l.json", BASE.lock()),
                    Options.NONE)
                .orElseThrow()
                .plan()
                .submission()
                .timeLimit())
        .hasToString(stored);
  }

  @Test
  void runOverridesTheProfilesOptions() {
    assertThat(BASE.planAt("/submission"))
        .isEqualTo(
            Trees.json(
                Trees.yaml(
                    """
                    {account: research, partition: "gpu,backfill", qos: long, constraint: a100|h100,
                     memory: 500G, extra_gres: ["tmpspace:10G"], job_name: data-designer,
                     time_limit: "1-12:00:00", comment: Grüße}
                    """)));
    assertThat(BASE.run("/submission/extra_gres", "[]").planAt("/submission/extra_gres"))
        .isEqualTo("[]");
  }

  @Test
  void remainderIsSpreadOnlyWhenAsked() {
    assertThat(BASE.plan().shards())
        .extracting(shard -> shard.recordRange().length())
        .containsExactly(251L, 251L, 251L, 250L);
    assertThat(BASE.run("/array_tasks/split", null).plan().shards())
        .extracting(shard -> shard.recordRange().length())
        .containsExactly(250L, 250L, 250L, 253L);
  }

  @Test
  void relativePathsResolveAgainstTheLocksRoot() {
    ResolvedPlan plan = BASE.plan();

    assertThat(plan.invocation().effectiveInputBindings().seedPath())
        .hasToString("/project/seeds/topics.csv");
    assertThat(plan.deployments().getFirst().modelPath()).hasToString("/project/models/writer");
    assertThat(plan.destination().root()).hasToString("/out");
    assertThat(BASE.run("/output/root", "../../out").errors()).containsExactly(Code.FORMAT);
  }

  @Test
  void buildersOwnSeedIsResolvedAndPinned() {
    Scenario own = BASE.run("/array_tasks", null).run("/invocation/input_bindings/seed_path", null);

    assertThat(own.errors()).containsExactly(Code.LOCK_PINS);
    assertThat(
            own.run("/builder/inline/seed_config/source/path", "seeds/topics.csv")
                .plan()
                .builder()
                .seedPath())
        .hasToString("/project/seeds/topics.csv");
  }

  @Test
  void onlyThePinsAndProvidersInUseAreCarried() {
    ResolvedPlan plan = BASE.plan();

    assertThat(plan.pins())
        .containsOnlyKeys(
            "/project/models/writer", "/project/seeds/topics.csv", "org/judge@v2", "org/embedder");
    assertThat(plan.hostedModelProviders())
        .extracting(HostedProvider::name)
        .containsExactly("cloud");
    assertThat(plan.builder().externalModelAliases()).containsExactly("critic");
  }

  @Test
  void revisionThatIsACommitMustBeThePin() {
    String commit = "a".repeat(40);
    Scenario pinned = BASE.run("/deployments/1/revision", commit);

    assertThat(pinned.lock("/pins/org~1judge@" + commit, "{commit: " + commit + "}").errors())
        .isEmpty();
    assertThat(
            pinned.lock("/pins/org~1judge@" + commit, "{commit: " + "b".repeat(40) + "}").errors())
        .containsExactly(Code.LOCK_PINS);
  }

  @Test
  void absentRetryAndOutputHaveFixedMeanings() {
    ResolvedPlan plan = BASE.run("/retry", null).run("/output", null).plan();

    assertThat(new String(Scenario.bytes(plan), UTF_8)).doesNotContain("\"retry\"", "\"output\"");
    assertThat(plan.maxAttempts()).isEqualTo(3);
    assertThat(plan.destination())
        .isEqualTo(
            new ResolvedOutput(
                plan.folder().root().resolve("merge-output"),
                Output.FileFormat.PARQUET,
                1,
                null,
                Shaping.NONE));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/scratch",
        "/scratch/plumb/runs/other/merge-output",
        "/scratch/plumb/runs/r",
        "/scratch/plumb/images/x",
        "/store/assets/x",
        "models/writer/x",
        "seeds",
        "/project"
      })
  void destinationKeepsClearOfStateAndInputs(String root) {
    Scenario named = BASE.with(new Options(null, List.of(), new RunId("r")));

    assertThat(named.run("/output/root", root).errors()).containsExactly(Code.OUTPUT_DESTINATION);
    assertThat(named.run("/output/root", "/scratch/plumb/runs/r/merge-output/a").errors())
        .isEmpty();
  }

  @Test
  void withoutContainersThePlanHoldsTheServersPath() {
    Scenario bare =
        BASE.cluster("/container_runtime", "none").lock("/executables", "{vllm: /opt/bin/vllm}");
    for (int d = 0; d < 3; d++) {
      bare = bare.run("/deployments/" + d + "/server/image", null);
    }
    ResolvedPlan plan = bare.run("/deployments/2/server/command/0", "/opt/serve").plan();

    assertThat(bare.errors()).containsExactly(Code.LOCK_EXECUTABLE);
    assertThat(plan.deployments())
        .extracting(each -> String.valueOf(each.executable()))
        .containsExactly("/opt/bin/vllm", "/opt/bin/vllm", "null");
    assertThat(PlanReader.read(new Source("plan.json", Scenario.bytes(plan))).diagnostics())
        .isEmpty();
  }

  @Test
  void builderWithoutModelsMakesACpuOnlyJob() {
    ResolvedPlan plan =
        BASE.run("/deployments", null)
            .run("/invocation", "{num_records: 8, dataset_name: a}")
            .run("/builder/inline", "{columns: [{name: a, column_type: sampler}]}")
            .cluster("/gpus_per_node", "auto")
            .plan();

    assertThat(plan.resolvedGpusPerNode()).isZero();
    assertThat(plan.nodeCount()).isOne();
    assertThat(plan.client().ports()).isEmpty();
    assertThat(plan.sourceRoot()).isNull();
  }

  @Test
  void filesThatThePlanCitesComeWithIt() {
    Compiled compiled = BASE.compile().orElseThrow();

    assertThat(compiled.documents().entrySet())
        .extracting(file ->
            new ArtifactReference(file.getKey(), Sha256.of(Canonical.PRETTY, file.getValue())))
        .containsExactly(
            compiled.plan().authoredConfig(), compiled.plan().client().dependencyLock());
  }

  @Test
  void localServersOnCpusShareOneNodeAndNoPort() {
    String server = "model: org/embedder, server: {type: command, command: [/serve, '{port}']}";
    ResolvedPlan plan =
        BASE.cluster(
                "",
                "{schema_version: 1, workspace_root: /scratch/plumb, gpus_per_node: none, container_runtime: none, scheduler: {type: local}}")
            .run(
                "/deployments",
                "[{model_alias: writer, resources: {nodes: 2}, "
                    + server
                    + "}, {model_alias: judge, "
                    + server
                    + "}, {model_alias: embedder, "
                    + server
                    + "}]")
            .plan();

    assertThat(plan.nodeCount()).isOne();
    assertThat(plan.deployments().stream().flatMap(each -> each.ports().stream()))
        .extracting(Port::port)
        .containsExactly(18000, 18001, 18002, 18003);
  }

  @Test
  void eachInputHasItsPinUnderAKeyThatThePlanGives() {
    ResolvedPlan plan =
        BASE.run("/array_tasks", null)
            .run("/invocation/input_bindings/seed_path", null)
            .run("/builder/inline/seed_config/source/path", "./seeds//topics.csv")
            .plan();

    assertThat(plan.pins())
        .containsOnlyKeys(
            Stream.concat(
                    plan.deployments().stream().map(ResolvedDeployment::pinKey),
                    Stream.of(plan.builder().seedPin()))
                .toList());
  }
}
