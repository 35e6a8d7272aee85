package dev.plumbline.wire;

import dev.plumbline.config.CutAnswers;
import dev.plumbline.config.EngineSettings;
import dev.plumbline.config.McpProvider;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.plan.Lanes;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What each worker of a shard must know.
 *
 * @param rowsFolder where the first worker copies the shard's seed rows for all
 * @param deployed the aliases that go through the job's endpoints, each with the alias whose limit
 *     it shares
 * @param cutAnswers null for a plan of release 0.1.0, which keeps them without a mark
 * @param hasPools whether a record may wait long for a model's turn. Its finished columns are then
 *     saved
 * @param listsAnswers whether the size of each answer is reported in the end
 */
public record ShardOrder(
    long start,
    long count,
    BuilderText builder,
    Seed seed,
    AbsolutePath rowsFolder,
    Reused reused,
    List<HostedProvider> providers,
    Map<String, String> deployed,
    List<McpProvider> tools,
    EngineSettings settings,
    AbsolutePath managedAssets,
    @Nullable CutAnswers cutAnswers,
    boolean keepsReasoning,
    boolean hasPools,
    Rules rules,
    boolean listsAnswers)
    implements ToWorker {
  /**
   * How to read the seed.
   *
   * @param files empty unless it is a table on disk
   * @param commit the pin of a seed on the Hub
   * @param copy the folder to which that seed has been downloaded
   * @param converted the folder that keeps CSV and JSON seeds as Parquet
   * @param shuffleId the run whose id orders a shuffled seed
   * @param lanes see {@link ResolvedPlan#seedLanes}
   * @param recordsPerRow how many consecutive records have the same seed row
   */
  public record Seed(
      List<SeedFile> files,
      @Nullable String commit,
      @Nullable AbsolutePath copy,
      AbsolutePath converted,
      RunId shuffleId,
      @Nullable Lanes lanes,
      int recordsPerRow) {
    static final Shape<Seed> SHAPE =
        Shapes.<Seed>object(f ->
                new Seed(
                    f.key("files", Shapes.list(SeedFile.SHAPE.named("SeedFile")), Seed::files)
                        .required(),
                    f.key("commit", Format.STRING, Seed::commit).orNull(),
                    f.key("copy", AbsolutePath.SHAPE, Seed::copy).orNull(),
                    f.key("converted", AbsolutePath.SHAPE, Seed::converted).required(),
                    f.key("shuffle_id", RunId.SHAPE, Seed::shuffleId).required(),
                    f.key("lanes", Lanes.SHAPE.named("Lanes"), Seed::lanes).orNull(),
                    f.key("records_per_row", Shapes.COUNT, Seed::recordsPerRow).required()))
            .named("ShardSeed");
  }

  /**
   * What the shard takes from an earlier run. {@code files} are the attachments that are no tables.
   */
  public record Reused(List<Segment> segments, List<ReusedFile> images, List<ReusedFile> files) {
    private static final Shape<Reused> SHAPE =
        Shapes.<Reused>object(f ->
                new Reused(
                    f.key("segments", Common.SEGMENTS, Reused::segments).required(),
                    f.key("images", ReusedFile.LIST, Reused::images).required(),
                    f.key("files", ReusedFile.LIST, Reused::files).required()))
            .named("Reused");
  }

  /** {@code firstRecord} is the first of those that it was written for. */
  public record ReusedFile(String name, AbsolutePath path, long firstRecord) {
    private static final Shape<List<ReusedFile>> LIST =
        Shapes.list(
            Shapes.<ReusedFile>object(f ->
                    new ReusedFile(
                        f.key("name", Format.STRING, ReusedFile::name).required(),
                        f.key("path", AbsolutePath.SHAPE, ReusedFile::path).required(),
                        f.key("first_record", Shapes.LONG_INDEX, ReusedFile::firstRecord)
                            .required()))
                .named("ReusedFile"));
  }

  static ShardOrder declare(Fields<ShardOrder> f) {
    return new ShardOrder(
        f.key("start", Shapes.LONG_INDEX, ShardOrder::start).required(),
        f.key("count", Shapes.LONG_COUNT, ShardOrder::count).required(),
        BuilderText.declare(f, ShardOrder::builder),
        f.key("seed", Seed.SHAPE, ShardOrder::seed).required(),
        f.key("rows_folder", AbsolutePath.SHAPE, ShardOrder::rowsFolder).required(),
        f.key("reused", Reused.SHAPE, ShardOrder::reused).required(),
        f.key("providers", Common.PROVIDERS, ShardOrder::providers).required(),
        f.key("deployed", Shapes.STRINGS_BY_NAME, ShardOrder::deployed).required(),
        f.key(
                "mcp_providers",
                Shapes.list(McpProvider.SHAPE.named("ToolServer")),
                ShardOrder::tools)
            .required(),
        f.key("run_config", Common.SETTINGS, ShardOrder::settings).required(),
        f.key("managed_assets", AbsolutePath.SHAPE, ShardOrder::managedAssets).required(),
        f.key("cut_answers", Shapes.choice(CutAnswers.values()), ShardOrder::cutAnswers).orNull(),
        f.key("keeps_reasoning", Shapes.BOOLEAN, ShardOrder::keepsReasoning).required(),
        f.key("has_pools", Shapes.BOOLEAN, ShardOrder::hasPools).required(),
        f.key("rules", Rules.SHAPE, ShardOrder::rules).required(),
        f.key("lists_answers", Shapes.BOOLEAN, ShardOrder::listsAnswers).required());
  }
}
