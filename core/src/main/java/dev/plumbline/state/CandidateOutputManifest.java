package dev.plumbline.state;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code output-manifest.json}: the files that an attempt offers as its shard's rows. */
public record CandidateOutputManifest(
    AttemptKey key,
    long attemptOrdinal,
    Timestamp createdAt,
    Outcome outcome,
    AbsolutePath datasetPath,
    long requestedRecords,
    long actualRecords,
    Sha256 datasetSchemaDigest,
    Sha256 provenanceDigest,
    List<DataFile> files,
    @Nullable Rejects rejects,
    @Nullable Sha256 attachmentsSha256,
    LeftOut.@Nullable Summary leftOut) {

  /**
   * The number of rejected records, and the digest of the {@link RejectManifest} beside this file.
   */
  public record Rejects(long count, Sha256 sha256) {
    static final Shape<Rejects> SHAPE =
        Shapes.object(f ->
            new Rejects(
                f.key("count", Shapes.LONG_COUNT, Rejects::count).required(),
                f.key("sha256", Sha256.SHAPE, Rejects::sha256).required()));
  }

  /** How many of the requested records are rows, rejected or left out. */
  public enum Outcome {
    COMPLETE,
    PARTIAL,
    EMPTY
  }

  private static final Shape<Outcome> OUTCOME = Shapes.choice(Outcome.values());
  private static final Shape<List<DataFile>> FILES = Shapes.list(DataFile.SHAPE, 0, 64);
  public static final RecordFormat<CandidateOutputManifest> FORMAT =
      new RecordFormat<>(
          "candidate", CandidateOutputManifest::declare, CandidateOutputManifest::check);

  /** The folder that the paths in the {@link AttachmentList} start from. */
  public AbsolutePath attachmentFolder() {
    return filePaths().stream()
        .findFirst()
        .flatMap(AbsolutePath::parent)
        .orElse(datasetPath)
        .resolve(AttachmentList.FOLDER);
  }

  public long rejectedRecords() {
    return rejects == null ? 0 : rejects.count;
  }

  /** Those that are filtered or not needed. */
  public long leftOutRecords() {
    return leftOut == null ? 0 : leftOut.filtered() + leftOut.notNeeded();
  }

  private static CandidateOutputManifest declare(Fields<CandidateOutputManifest> f) {
    return new CandidateOutputManifest(
        AttemptKey.declare(f, CandidateOutputManifest::key),
        f.key("attempt_ordinal", Shapes.LONG_COUNT, CandidateOutputManifest::attemptOrdinal)
            .required(),
        f.key("created_at", Timestamp.SHAPE, CandidateOutputManifest::createdAt).required(),
        f.key("outcome", OUTCOME, CandidateOutputManifest::outcome).required(),
        f.key("dataset_path", AbsolutePath.SHAPE, CandidateOutputManifest::datasetPath).required(),
        f.key("requested_records", Shapes.LONG_COUNT, CandidateOutputManifest::requestedRecords)
            .required(),
        f.key("actual_records", Shapes.LONG_INDEX, CandidateOutputManifest::actualRecords)
            .required(),
        f.key("dataset_schema_digest", Sha256.SHAPE, CandidateOutputManifest::datasetSchemaDigest)
            .required(),
        f.key("provenance_digest", Sha256.SHAPE, CandidateOutputManifest::provenanceDigest)
            .required(),
        f.key("files", FILES, CandidateOutputManifest::files).required(),
        f.key("rejects", Rejects.SHAPE, CandidateOutputManifest::rejects).orOmit(),
        f.key("attachments_sha256", Sha256.SHAPE, CandidateOutputManifest::attachmentsSha256)
            .orOmit(),
        f.key("left_out", LeftOut.Summary.SHAPE, CandidateOutputManifest::leftOut).orOmit());
  }

  public List<AbsolutePath> filePaths() {
    return files.stream().map(file -> datasetPath.resolve(file.relativePath().text())).toList();
  }

  private void check(Disagreements.About self) {
    long expected = requestedRecords - rejectedRecords() - leftOutRecords();
    boolean fits =
        switch (outcome) {
          case COMPLETE -> actualRecords == expected;
          case PARTIAL -> actualRecords > 0 && actualRecords < expected;
          case EMPTY -> actualRecords == 0;
        };
    if (!fits) {
      self.report(
          Code.CANDIDATE_OUTCOME,
          "outcome",
          "is {}, but it has {} of {} records",
          outcome,
          actualRecords,
          expected);
    }
    DataFile.check(files, actualRecords, Code.CANDIDATE_FILES, self);
  }
}
