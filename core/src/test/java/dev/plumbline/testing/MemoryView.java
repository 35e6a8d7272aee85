package dev.plumbline.testing;

import dev.plumbline.audit.AuditReport;
import dev.plumbline.audit.RunAudit;
import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.document.Canonical;
import dev.plumbline.plan.InputPartition;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.state.FileFacts;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A fixture as a run folder in memory. Only shard 1 has an attempt. */
public final class MemoryView implements RunView {
  private static final String ATTEMPT = "shards/shard-00001/attempts/attempt-0001/";
  private static final Map<String, String> FILES =
      Map.of(
          "run", "run.json",
          "winner", "shards/shard-00001/winner.json",
          "attempt", ATTEMPT + "attempt.json",
          "readiness", ATTEMPT + "readiness.json",
          "observation", ATTEMPT + "scheduler.json",
          "result", ATTEMPT + "client-result.json",
          "candidate", ATTEMPT + "output-manifest.json");

  private final Map<String, byte[]> files = new TreeMap<>();

  private MemoryView(StateFixture fixture) {
    ResolvedPlan plan = StateFixture.PLAN.plan();
    files.put(RunFolder.PLAN, Scenario.bytes(plan));
    StateFixture.COMPILED
        .documents()
        .forEach((path, document) -> files.put(path.lastPart(), Canonical.PRETTY.bytes(document)));
    for (PlannedShard shard : plan.shards()) {
      var partition =
          new InputPartition(
              shard.recordRange(), plan.invocation().effectiveInputBindings().seedPath());
      files.put(
          "shards/" + shard.shardId() + "/input-partition.json",
          Canonical.PRETTY.bytes(InputPartition.SHAPE.write(partition)));
      files.put(
          "shards/" + shard.shardId() + "/shard.json",
          fixture.source("shard" + shard.shardIndex()).bytes());
    }
    FILES.forEach((record, path) -> {
      if (fixture.records().get(record) != null) {
        files.put(path, fixture.source(record).bytes());
      }
    });
  }

  public static AuditReport audit(StateFixture fixture) {
    RunAudit audit = RunAudit.start(new MemoryView(fixture), RunAudit.Depth.DATA);
    return audit.finish(audit.shards().stream().map(audit::audit).toList());
  }

  @Override
  public String name(RelativePath path) {
    return path.text().replace(ATTEMPT, "ATTEMPT/");
  }

  @Override
  public Entry<List<String>> list(RelativePath folder) {
    String prefix = folder + "/";
    return new Present<>(
        files.keySet().stream()
            .filter(path -> path.startsWith(prefix))
            .map(path -> path.substring(prefix.length()).split("/", -1)[0])
            .distinct()
            .toList(),
        true);
  }

  @Override
  public Entry<byte[]> read(RelativePath file, int mostBytes) {
    return files.containsKey(file.text())
        ? new Present<>(files.get(file.text()), true)
        : new Absent<>();
  }

  @Override
  public List<FileFacts> inspect(List<Listed> listed) {
    return listed.stream().map(file -> StateFixture.dataFile(name(file.path()))).toList();
  }
}
