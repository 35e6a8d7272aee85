package dev.plumbline.state;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Tally;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code collection-result.json}: lists the files of a merged dataset, and is stored beside them.
 *
 * @param rejected the file with a line for each rejected record, if there is any
 * @param attachments the {@link AttachmentList}, if there are any
 * @param generatedRecords the rows of the shards, if processors or {@code expand} have then run on
 *     the whole dataset
 * @param kept null unless the plan has {@code keep}
 */
public record CollectionResult(
    Identifier collectionId,
    RunId runId,
    Timestamp completedAt,
    Sha256 collectionPlanSha256,
    long actualRecords,
    List<Part> files,
    @Nullable DataFile rejected,
    @Nullable DataFile attachments,
    @Nullable Long generatedRecords,
    @Nullable Kept kept) {
  public static final String FILE = "collection-result.json";

  /** The folder of a merge that lacks rows has this file instead. */
  public static final String INCOMPLETE_FILE = "_INCOMPLETE.json";

  /** The start of the files' names in a dataset without splits. */
  public static final String UNSPLIT = "part";

  /** What {@code keep} has done, and the digest of the merge's {@link RowSelection}. */
  public record Kept(Tally tally, Sha256 selectionSha256) {
    static final Shape<Kept> SHAPE =
        Shapes.object(f ->
            new Kept(
                f.key("records", Tally.SHAPE, Kept::tally).required(),
                f.key("selection_sha256", Sha256.SHAPE, Kept::selectionSha256).required()));
  }

  /** One file. Copying changes its timestamps, so no audit compares them. */
  public record Part(DataFile file, long modifiedAtNs, long changedAtNs) {
    static final Shape<Part> SHAPE =
        Shapes.object(f ->
            new Part(
                DataFile.declare(f, Part::file),
                f.key("modified_at_ns", Shapes.LONG_INDEX, Part::modifiedAtNs).required(),
                f.key("changed_at_ns", Shapes.LONG_INDEX, Part::changedAtNs).required()));
  }

  private static final Shape<List<Part>> PARTS = Shapes.nonEmptyList(Part.SHAPE);
  public static final RecordFormat<CollectionResult> FORMAT =
      new RecordFormat<>("merge result", CollectionResult::declare, CollectionResult::check);

  /** The parts, and then the lists of rejects and of attachments. */
  public List<DataFile> allFiles() {
    return Stream.of(
            dataFiles().stream(), Stream.ofNullable(rejected), Stream.ofNullable(attachments))
        .flatMap(each -> each)
        .toList();
  }

  /** The start of a file's name. */
  public static String splitOf(DataFile file) {
    return file.relativePath().text().replaceFirst("^(?:.*/)?([^-]*)-.*", "$1");
  }

  public long rowsOf(String split) {
    return dataFiles().stream()
        .filter(file -> splitOf(file).equals(split))
        .mapToLong(DataFile::recordCount)
        .sum();
  }

  /**
   * The dataset's rows, if a processor or {@code expand} has made them another number than the
   * shards have.
   */
  public Optional<Long> changedRows() {
    return Optional.of(actualRecords)
        .filter(rows -> generatedRecords != null && !rows.equals(generatedRecords));
  }

  public List<DataFile> dataFiles() {
    return files.stream().map(Part::file).toList();
  }

  private static CollectionResult declare(Fields<CollectionResult> f) {
    return new CollectionResult(
        f.key("collection_id", Identifier.SHAPE, CollectionResult::collectionId).required(),
        f.key("run_id", RunId.SHAPE, CollectionResult::runId).required(),
        f.key("completed_at", Timestamp.SHAPE, CollectionResult::completedAt).required(),
        f.key("collection_plan_sha256", Sha256.SHAPE, CollectionResult::collectionPlanSha256)
            .required(),
        f.key("actual_records", Shapes.LONG_INDEX, CollectionResult::actualRecords).required(),
        f.key("files", PARTS, CollectionResult::files).required(),
        f.key("rejected", DataFile.SHAPE, CollectionResult::rejected).orOmit(),
        f.key("attachments", DataFile.SHAPE, CollectionResult::attachments).orOmit(),
        f.key("generated_records", Shapes.LONG_INDEX, CollectionResult::generatedRecords).orOmit(),
        f.key("kept", Kept.SHAPE, CollectionResult::kept).orOmit());
  }

  private void check(Disagreements.About self) {
    DataFile.check(dataFiles(), actualRecords, Code.MERGE_OUTPUT, self);
  }
}
