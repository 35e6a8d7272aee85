package dev.plumbline.testing;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.joins.AttemptJoin;
import dev.plumbline.joins.Chain;
import dev.plumbline.joins.ReadinessJoin;
import dev.plumbline.joins.ShardJoin;
import dev.plumbline.joins.ShardSet;
import dev.plumbline.joins.WinnerJoin;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RetryPlan;
import dev.plumbline.state.RetryStatus;
import dev.plumbline.state.RunManifest;
import dev.plumbline.state.SchedulerObservation;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The records of {@code state/records.yaml} and the plan's shards, with any changes. */
public record StateFixture(Node records) {
  public static final Compiled COMPILED =
      Scenario.EVERYTHING
          .with(new Options(null, List.of(), new RunId("r")))
          .compile()
          .orElseThrow();
  public static final StoredPlan PLAN = StoredPlan.of(COMPILED.plan());
  public static final Sha256 DATA = new Sha256("d".repeat(64));
  public static final Map<String, RecordFormat<?>> FORMATS =
      Map.ofEntries(
          Map.entry("run", RunManifest.FORMAT),
          Map.entry("shard1", ShardManifest.FORMAT),
          Map.entry("attempt", AttemptManifest.FORMAT),
          Map.entry("readiness", AttemptReadiness.FORMAT),
          Map.entry("result", ClientResult.FORMAT),
          Map.entry("candidate", CandidateOutputManifest.FORMAT),
          Map.entry("winner", ShardWinner.FORMAT),
          Map.entry("observation", SchedulerObservation.FORMAT),
          Map.entry("retry", RetryPlan.FORMAT),
          Map.entry("retry_status", RetryStatus.FORMAT),
          Map.entry("merge", CollectionPlan.FORMAT),
          Map.entry("merge_status", CollectionStatus.FORMAT),
          Map.entry("merge_result", CollectionResult.FORMAT));
  public static final StateFixture HEALTHY = healthy();

  private static StateFixture healthy() {
    Node.Mapping all = (Node.Mapping) Trees.yaml(Scenario.text("/state/records.yaml"));
    for (int i = 0; i < COMPILED.plan().shards().size(); i++) {
      Node.Mapping planned =
          (Node.Mapping) Trees.at(ResolvedPlan.SHAPE.write(COMPILED.plan()), "/shards/" + i);
      all = all.with("shard" + i, planned.without("array_task_index").with("created_at", "$T2"));
    }
    for (Node.Entry each : all.entries()) {
      Node.Mapping record = ((Node.Mapping) each.value()).with("schema_version", Node.of(1));
      all =
          all.with(
              each.name(), each.name().equals("observation") ? record : record.with("run_id", "r"));
    }
    return new StateFixture(all);
  }

  /** The pointer starts with the record's name. Null removes what is there. */
  public StateFixture with(String pointer, Node value) {
    return new StateFixture(Trees.with(records, pointer, value));
  }

  /** Whatever cites the candidate cites it as it now is. */
  public Source source(String name) {
    String text = Canonical.PRETTY.text(Trees.at(records, "/" + name));
    if (text.contains("$CANDIDATE")) {
      text =
          text.replace(
              "$CANDIDATE",
              records.get("candidate") == null
                  ? "$OTHER"
                  : Sha256.of(source("candidate").bytes()).hex());
    }
    return Source.of(
        name + ".json",
        text.replace("$ATTEMPT", "$SHARD/attempts/attempt-0001")
            .replace("$SHARD", "$RUN/shards/shard-00001")
            .replace("$RUN", PLAN.folder().root().text())
            .replace("$PLAN", PLAN.digest().hex())
            .replace("$CONFIG", PLAN.plan().authoredConfig().sha256().hex())
            .replace("$DATA", DATA.hex())
            .replace("$OTHER", "f".repeat(64))
            .replaceAll("\\$T(\\d)", "2026-03-02T09:0$1:00Z"));
  }

  public <T> Recorded<T> read(String name, RecordFormat<T> format) {
    return format.read(source(name)).orElseThrow();
  }

  public Recorded<AttemptManifest> attempt() {
    return read("attempt", AttemptManifest.FORMAT);
  }

  public Recorded<ShardManifest> shard(int index) {
    return read("shard" + index, ShardManifest.FORMAT);
  }

  public Chain chain() {
    return new Chain(
        attempt(),
        read("result", ClientResult.FORMAT),
        read("candidate", CandidateOutputManifest.FORMAT),
        read("winner", ShardWinner.FORMAT),
        null,
        null,
        null);
  }

  public Result<ShardSet> joinShards(int... order) {
    return ShardJoin.join(
        PLAN, read("run", RunManifest.FORMAT), IntStream.of(order).mapToObj(this::shard).toList());
  }

  public Result<?> join(String name) {
    return switch (name) {
      case "shards" -> joinShards(0, 1, 2, 3);
      case "attempt" -> AttemptJoin.join(PLAN, attempt());
      case "readiness" ->
          ReadinessJoin.join(PLAN, attempt(), read("readiness", AttemptReadiness.FORMAT));
      default -> WinnerJoin.join(PLAN, chain());
    };
  }

  /** The healthy candidate's files. */
  public static FileFacts dataFile(String path) {
    return new FileFacts.Regular(
        path,
        900,
        DATA,
        new FileFacts.Parquet(path.endsWith("a.parquet") ? 200 : 51, List.of("id", "text")));
  }
}
