package dev.plumbline.plan;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Moves;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.lock.Pin;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a run takes from an earlier run.
 *
 * @param source the earlier run's plan
 * @param shuffleId the run whose id orders a shuffled seed
 * @param neededAliases the models that still get requests
 * @param parts no record is in two of them
 * @param lastEdit null if no unpinned file has changed since the earlier run began
 * @param accepted the earlier run's failed records that are not tried again, in order
 */
public record Reuse(
    RunId runId,
    ArtifactReference source,
    RunId shuffleId,
    List<Column> columns,
    List<String> neededAliases,
    List<IdleDeployment> idleDeployments,
    List<Part> parts,
    @Nullable Edit lastEdit,
    List<Reject> accepted,
    Keeping keeping) {
  /** The folder of a run that has its copies of the earlier run's files. */
  public static final String FOLDER = "reused";

  private static final Shape<List<String>> NAMES = Shapes.list(Format.STRING);
  private static final Shape<List<RecordRange>> RANGES = Ranges.LIST_OR_TEXT;
  static final Shape<Reuse> SHAPE = Shapes.object(Reuse::declare);

  /**
   * What the reused values mean for {@code keep}.
   *
   * @param seedLanes see {@link ResolvedPlan#seedLanes}
   * @param targets each shard's part of {@code keep.rows}, which follows where the reused rows are
   * @param reachesTarget whether the reused records are enough, so that no other is begun
   * @param inheritsRejects whether {@code accepted} has what the earlier run was allowed to reject,
   *     and not what its user has accepted
   */
  public record Keeping(
      @Nullable Lanes seedLanes,
      List<Long> targets,
      boolean reachesTarget,
      boolean inheritsRejects) {
    public static final Keeping NONE = new Keeping(null, List.of(), false, false);
    private static final Shape<Keeping> SHAPE =
        Shapes.object(f ->
            new Keeping(
                f.key("seed_lanes", Lanes.SHAPE, Keeping::seedLanes)
                    .doc("How a target has spread the seed's rows over the records.")
                    .orOmit(),
                f.key("targets", Shapes.list(Shapes.LONG_INDEX), Keeping::targets)
                    .doc("Each shard's part of `keep.rows`.")
                    .required(),
                f.key("reaches_target", Shapes.BOOLEAN, Keeping::reachesTarget)
                    .doc("Whether the reused records are enough.")
                    .required(),
                f.key("inherits_rejects", Shapes.BOOLEAN, Keeping::inheritsRejects)
                    .doc("Whether `accepted` has the rejects that the earlier run was allowed.")
                    .required()));
  }

  /** One of the builder's columns. {@code whyMade} is null if all its earlier values are copied. */
  public record Column(String name, boolean asksModel, @Nullable String whyMade) {
    private static final Shape<Column> SHAPE =
        Shapes.object(f ->
            new Column(
                f.key("name", Format.STRING, Column::name).required(),
                f.key("asks_model", Shapes.BOOLEAN, Column::asksModel).required(),
                f.key("why_made", Format.STRING, Column::whyMade)
                    .doc("Null if all its earlier values are copied.")
                    .orNull()));
  }

  /**
   * The latest change to a file that has no pin. It is part of the run's id, so each such edit
   * gives a new run.
   */
  public record Edit(AbsolutePath path, Timestamp at) {
    private static final Shape<Edit> SHAPE =
        Shapes.object(f ->
            new Edit(
                f.key("path", AbsolutePath.SHAPE, Edit::path).required(),
                f.key("at", Timestamp.SHAPE, Edit::at).required()));
  }

  /**
   * A deployment of the run file that no remaining column needs. It is not among the plan's
   * deployments.
   */
  public record IdleDeployment(String alias, String model, Pin pin, Sha256 fingerprint) {
    private static final Shape<IdleDeployment> SHAPE =
        Shapes.object(f ->
            new IdleDeployment(
                f.key("model_alias", Format.STRING, IdleDeployment::alias).required(),
                f.key("model", Format.STRING, IdleDeployment::model).required(),
                f.key("pin", Pin.SHAPE, IdleDeployment::pin).required(),
                f.key("fingerprint", Sha256.SHAPE, IdleDeployment::fingerprint)
                    .doc("Of all that its answers depend on.")
                    .required()));
  }

  /**
   * Records whose values come from one shard of an earlier run.
   *
   * @param isWhole whether the rows are used as they are. Otherwise {@code columns} are copied, and
   *     the other steps run
   * @param rule the rule of this run that filters these records, so that nothing more is made
   */
  public record Part(
      List<RecordRange> records,
      List<String> columns,
      boolean isWhole,
      Saved saved,
      @Nullable String rule) {
    private static final Shape<Part> SHAPE =
        Shapes.object(f ->
            new Part(
                f.key("records", RANGES, Part::records).required(),
                f.key("columns", NAMES, Part::columns)
                    .doc("The columns that are copied.")
                    .required(),
                f.key("is_whole", Shapes.BOOLEAN, Part::isWhole)
                    .doc("Whether the rows are used as they are.")
                    .required(),
                f.key("saved", Saved.SHAPE, Part::saved).required(),
                f.key("rule", Format.WORD, Part::rule)
                    .doc("The rule of `keep` that filters these records. Absent means none.")
                    .orOmit()));

    /** Whether nothing is left to do for its records. */
    public boolean isSettled() {
      return isWhole || rule != null;
    }

    /** How many of its records are in the range. */
    public long countIn(RecordRange range) {
      return Ranges.count(Ranges.within(records, range));
    }

    public long count() {
      return Ranges.count(records);
    }
  }

  /**
   * The files of a part, where the earlier run has them.
   *
   * @param output null if {@code rows} are batches, whose rows have their record indices
   * @param attachments by their names in a dataset
   * @param moves null if the files' records have the same numbers in this run
   */
  public record Saved(
      List<ArtifactReference> rows,
      @Nullable ShardOutput output,
      Map<String, ArtifactReference> attachments,
      @Nullable Moves moves) {
    private static final Shape<Saved> SHAPE =
        Shapes.object(f ->
            new Saved(
                f.key("rows", Shapes.nonEmptyList(ArtifactReference.SHAPE), Saved::rows).required(),
                f.key("output", ShardOutput.SHAPE, Saved::output)
                    .doc("Null for the batches of an unfinished shard.")
                    .orNull(),
                f.key(
                        "attachments",
                        Shapes.map(Format.STRING, ArtifactReference.SHAPE),
                        Saved::attachments)
                    .required(),
                f.key("moves", Moves.SHAPE, Saved::moves)
                    .doc("This run's numbers for the files' records. Absent means the same.")
                    .orOmit()));

    public List<ArtifactReference> files() {
      return Stream.concat(rows.stream(), attachments.values().stream()).toList();
    }

    /** The same files, where a run that reuses them has its copies. */
    public Saved copiedTo(RunFolder run) {
      UnaryOperator<ArtifactReference> copy =
          file -> new ArtifactReference(copyOf(file, run), file.sha256());
      Map<String, ArtifactReference> copies = new LinkedHashMap<>();
      attachments.forEach((name, file) -> copies.put(name, copy.apply(file)));
      return new Saved(rows.stream().map(copy).toList(), output, copies, moves);
    }
  }

  /** What a shard's candidate says about its file. {@code order} gives the record of each row. */
  public record ShardOutput(
      List<RecordRange> order, Sha256 schema, List<String> pendingProcessors) {
    private static final Shape<ShardOutput> SHAPE =
        Shapes.object(f ->
            new ShardOutput(
                f.key("order", RANGES, ShardOutput::order)
                    .doc("The record of each row.")
                    .required(),
                f.key("schema_sha256", Sha256.SHAPE, ShardOutput::schema).required(),
                f.key("pending_processors", NAMES, ShardOutput::pendingProcessors).required()));
  }

  public static AbsolutePath copyOf(ArtifactReference file, RunFolder run) {
    return run.root().resolve(FOLDER + "/" + file.sha256());
  }

  /** The records that have at least one value from the earlier run. */
  public long records() {
    return parts.stream().mapToLong(Part::count).sum();
  }

  public long copiedValues(String column) {
    return parts.stream()
        .filter(part -> part.columns.contains(column))
        .mapToLong(Part::count)
        .sum();
  }

  /** Counts one request for each value, though retries and tools take more. */
  public long savedRequests() {
    return columns.stream()
        .filter(Column::asksModel)
        .mapToLong(column -> copiedValues(column.name))
        .sum();
  }

  public List<Part> partsIn(RecordRange range) {
    return parts.stream().filter(part -> part.countIn(range) > 0).toList();
  }

  public List<Reject> acceptedIn(RecordRange range) {
    return accepted.stream()
        .filter(each ->
            each.record() >= range.startIndex() && each.record() < range.endIndexExclusive())
        .toList();
  }

  /** Those that have a value or a reject from the earlier run. */
  public List<RecordRange> recordsIn(RecordRange range) {
    return Ranges.unionOf(
        Stream.concat(
            parts.stream().map(part -> Ranges.within(part.records, range)),
            Stream.of(Ranges.of(acceptedIn(range)))));
  }

  /** Whether each of these records is filtered, or has a row that is used as it is. */
  public boolean settles(RecordRange range) {
    return parts.stream().filter(Part::isSettled).mapToLong(part -> part.countIn(range)).sum()
        == range.length();
  }

  /** Whether {@code plumb accept} has planned the run. */
  public boolean isAcceptance() {
    return !accepted.isEmpty() && !keeping.inheritsRejects;
  }

  public boolean isIdle(String alias) {
    return idleDeployments.stream().anyMatch(each -> each.alias.equals(alias));
  }

  private static Reuse declare(Fields<Reuse> f) {
    return new Reuse(
        f.key("run_id", RunId.SHAPE, Reuse::runId).doc("The earlier run.").required(),
        f.key("resolved_plan", ArtifactReference.SHAPE, Reuse::source).doc("Its plan.").required(),
        f.key("shuffle_id", RunId.SHAPE, Reuse::shuffleId)
            .doc("The run whose id orders a shuffled seed.")
            .required(),
        f.key("columns", Shapes.list(Column.SHAPE), Reuse::columns).required(),
        f.key("needed_aliases", NAMES, Reuse::neededAliases)
            .doc("The models that still get requests.")
            .required(),
        f.key("idle_deployments", Shapes.list(IdleDeployment.SHAPE), Reuse::idleDeployments)
            .doc("The run file's deployments that are not started.")
            .required(),
        f.key("parts", Shapes.list(Part.SHAPE), Reuse::parts)
            .doc("No record is in two of them.")
            .required(),
        f.key("last_edit", Edit.SHAPE, Reuse::lastEdit)
            .doc("The latest change to a file without a pin since the earlier run began, or null.")
            .orNull(),
        f.key("accepted", Shapes.list(Reject.SHAPE), Reuse::accepted)
            .doc("The earlier run's failed records that are rejected without another try.")
            .omitIf(List.of()),
        f.key("keeping", Keeping.SHAPE, Reuse::keeping)
            .doc("Absent unless one of the two runs has `keep`.")
            .omitIf(Keeping.NONE));
  }
}
