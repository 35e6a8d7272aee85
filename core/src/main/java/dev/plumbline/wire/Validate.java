package dev.plumbline.wire;

import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Has Data Designer validate a builder, and rehearses it.
 *
 * @param isSound whether Plumbline's own checks have found no error in the builder
 * @param engine the kind of Jinja
 * @param rooms the tokens that each column's prompt may have, where that is known
 * @param chatTemplates by alias, where they are known
 * @param cutsBatches whether a shard ends within a batch of a plain run
 * @param earlier null unless a stage comes before this one. Its rows are the seed, if there are any
 * @param hasNext whether a stage follows
 * @param convertedSeeds the folder that keeps CSV and JSON seeds as Parquet; null to write nothing
 */
public record Validate(
    Preparation preparation,
    BuilderText builder,
    List<SeedFile> seedFiles,
    boolean readsSeed,
    boolean readsAssets,
    boolean isSound,
    String engine,
    AbsolutePath managedAssets,
    long records,
    int recordsPerSeedRow,
    long seedRows,
    Map<String, Long> rooms,
    Map<String, ChatTemplate> chatTemplates,
    int shards,
    boolean cutsBatches,
    List<String> deployed,
    Rules rules,
    boolean keepsDropped,
    Shaping shaping,
    @Nullable Handover earlier,
    boolean hasNext,
    @Nullable AbsolutePath convertedSeeds) {
  public static final WorkerCommand<Validate, Reply> COMMAND =
      WorkerCommand.of(
          "validate",
          Shapes.object(Validate::declare),
          Shapes.object(f ->
              new Reply(
                  f.key("findings", Shapes.list(Finding.SHAPE.named("Finding")), Reply::findings)
                      .required(),
                  f.key("graph", Common.GRAPH, Reply::graph).orNull(),
                  f.key("prompts", Shapes.list(Prompt.SHAPE.named("Prompt")), Reply::prompts)
                      .required(),
                  f.key("left_out", Shapes.list(LeftOut.SHAPE), Reply::leftOut).required(),
                  f.key("handover", Handover.SHAPE, Reply::handover).required())));

  /** {@code arguments} are those that the server gives to the template. */
  public record ChatTemplate(String text, boolean separatesReasoning, Node.Mapping arguments) {
    private static final Shape<ChatTemplate> SHAPE =
        Shapes.object(f ->
            new ChatTemplate(
                f.key("text", Format.STRING, ChatTemplate::text).required(),
                f.key("separates_reasoning", Shapes.BOOLEAN, ChatTemplate::separatesReasoning)
                    .required(),
                f.key("arguments", Shapes.ANY_OBJECT, ChatTemplate::arguments).required()));
  }

  /** {@code graph} is null if Data Designer's loader refuses the builder. */
  public record Reply(
      List<Finding> findings,
      @Nullable ColumnGraph graph,
      List<Prompt> prompts,
      List<LeftOut> leftOut,
      Handover handover) {}

  /** A step that was not rehearsed. */
  public record LeftOut(String name, String reason) {
    private static final Shape<LeftOut> SHAPE =
        Shapes.object(f ->
            new LeftOut(
                f.key("name", Format.STRING, LeftOut::name).required(),
                f.key("reason", Format.STRING, LeftOut::reason).required()));
  }

  /**
   * A mistake or a doubt.
   *
   * @param path the keys and positions that lead to it in the builder
   * @param word what to mark in a template, or empty
   * @param code null unless it has a diagnostic of its own
   * @param deployment the alias whose model is involved, or null
   * @param file the user's code that has caused it on {@code line}, or null
   */
  public record Finding(
      Subject about,
      List<Object> path,
      String message,
      String help,
      boolean isError,
      String word,
      @Nullable Code code,
      @Nullable String deployment,
      @Nullable String file,
      int line) {
    private static final Shape<Object> STEP =
        Shapes.either(
            Node.Int.class::isInstance,
            Variant.of(Integer.class, Shapes.INDEX),
            Variant.of(String.class, Format.STRING));
    private static final Shape<Finding> SHAPE =
        Shapes.object(f ->
            new Finding(
                f.key("about", Shapes.choice(Subject.values()).named("Subject"), Finding::about)
                    .required(),
                f.key("path", Shapes.list(STEP), Finding::path).required(),
                f.key("message", Format.STRING, Finding::message).required(),
                f.key("help", Format.STRING, Finding::help).required(),
                f.key("is_error", Shapes.BOOLEAN, Finding::isError).required(),
                f.key("word", Format.STRING, Finding::word).required(),
                f.key("code", Common.CODE, Finding::code).orNull(),
                f.key("deployment", Format.STRING, Finding::deployment).orNull(),
                f.key("file", Format.STRING, Finding::file).orNull(),
                f.key("line", Shapes.INDEX, Finding::line).required()));
  }

  /** What a finding is about. */
  public enum Subject {
    BUILDER,
    /** The run file's {@code keep}. The path starts below that key. */
    KEEP,
    /** What the merge makes of the rows. The path starts at the top of the run file. */
    SHAPING,
    SEED_FILE,
    /** What a column makes of the seed's values. */
    SEED_VALUES
  }

  /**
   * A column's longest rehearsed prompt.
   *
   * @param seedRow null unless the prompt reads the seed
   * @param answers the columns whose answers will make it longer
   * @param over for how many of the {@code tried} rows it is probably too long
   */
  public record Prompt(
      String column,
      long tokens,
      @Nullable Long seedRow,
      List<String> answers,
      long tried,
      long over,
      long surelyOver) {
    private static final Shape<Prompt> SHAPE =
        Shapes.object(f ->
            new Prompt(
                f.key("column", Format.STRING, Prompt::column).required(),
                f.key("tokens", Shapes.LONG_INDEX, Prompt::tokens).required(),
                f.key("seed_row", Shapes.LONG_INDEX, Prompt::seedRow).orNull(),
                f.key("answers", Shapes.STRINGS, Prompt::answers).required(),
                f.key("tried", Shapes.LONG_INDEX, Prompt::tried).required(),
                f.key("over", Shapes.LONG_INDEX, Prompt::over).required(),
                f.key("surely_over", Shapes.LONG_INDEX, Prompt::surelyOver).required()));
  }

  private static Validate declare(Fields<Validate> f) {
    return new Validate(
        f.key("preparation", Preparation.SHAPE, Validate::preparation).required(),
        BuilderText.declare(f, Validate::builder),
        f.key("seed_files", Shapes.list(SeedFile.SHAPE.named("SeedFile")), Validate::seedFiles)
            .required(),
        f.key("reads_seed", Shapes.BOOLEAN, Validate::readsSeed).required(),
        f.key("reads_assets", Shapes.BOOLEAN, Validate::readsAssets).required(),
        f.key("is_sound", Shapes.BOOLEAN, Validate::isSound).required(),
        f.key("engine", Format.STRING, Validate::engine).required(),
        f.key("managed_assets", AbsolutePath.SHAPE, Validate::managedAssets).required(),
        f.key("records", Shapes.LONG_INDEX, Validate::records).required(),
        f.key("records_per_seed_row", Shapes.COUNT, Validate::recordsPerSeedRow).required(),
        f.key("seed_rows", Shapes.LONG_INDEX, Validate::seedRows).required(),
        f.key("rooms", Shapes.COUNTS_BY_NAME, Validate::rooms).required(),
        f.key(
                "chat_templates",
                Shapes.map(Format.STRING, ChatTemplate.SHAPE.named("ChatTemplate")),
                Validate::chatTemplates)
            .required(),
        f.key("shards", Shapes.COUNT, Validate::shards).required(),
        f.key("cuts_batches", Shapes.BOOLEAN, Validate::cutsBatches).required(),
        f.key("deployed", Shapes.STRINGS, Validate::deployed).required(),
        f.key("rules", Rules.SHAPE, Validate::rules).required(),
        f.key("keeps_dropped", Shapes.BOOLEAN, Validate::keepsDropped).required(),
        f.key("shaping", Common.SHAPING, Validate::shaping).required(),
        f.key("earlier", Handover.SHAPE, Validate::earlier).orNull(),
        f.key("has_next", Shapes.BOOLEAN, Validate::hasNext).required(),
        f.key("converted_seeds", AbsolutePath.SHAPE, Validate::convertedSeeds).orNull());
  }

  /** The folder does not change the reply, so it is added after the cache has been asked. */
  public Validate keepingSeedIn(@Nullable AbsolutePath folder) {
    return new Validate(
        preparation,
        builder,
        seedFiles,
        readsSeed,
        readsAssets,
        isSound,
        engine,
        managedAssets,
        records,
        recordsPerSeedRow,
        seedRows,
        rooms,
        chatTemplates,
        shards,
        cutsBatches,
        deployed,
        rules,
        keepsDropped,
        shaping,
        earlier,
        hasNext,
        folder);
  }
}
