package dev.plumbline.runner.saved;

import static java.util.Objects.requireNonNull;

import dev.plumbline.audit.Proofs;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.joins.ShardAccount;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.reuse.Offer;
import dev.plumbline.runner.protocol.PartialAttempt;
import dev.plumbline.saved.AttachmentKind;
import dev.plumbline.saved.Segment;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.LeftOut;
import dev.plumbline.text.Characters;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The verified rows and attachments that one attempt has written.
 *
 * @param groups where the values of its filtered records are
 */
public record VerifiedOutput(
    ShardAccount account,
    CandidateOutputManifest candidate,
    AttachmentList attachments,
    List<LeftOut.Group> groups) {
  public static VerifiedOutput of(VerifiedWinner winner) {
    return new VerifiedOutput(
        winner.account(), winner.candidate(), winner.attachments(), groupsOf(winner.leftOut()));
  }

  /** An attempt whose last records kept failing has still written the others. */
  public static Result<VerifiedOutput> of(
      PlannedShard shard, PartialAttempt attempt, Proofs proofs) {
    return proofs
        .files(attempt.candidate())
        .then(proofs::attachments)
        .then(attachments ->
            proofs
                .leftOut(attempt.candidate(), attachments)
                .map(leftOut ->
                    new VerifiedOutput(
                        ShardAccount.of(shard, attempt.missing(), leftOut.orElse(null)),
                        attempt.candidate(),
                        attachments,
                        groupsOf(leftOut.orElse(null)))));
  }

  static List<LeftOut.Group> groupsOf(@Nullable LeftOut leftOut) {
    return leftOut == null ? List.of() : leftOut.groups();
  }

  public PlannedShard shard() {
    return account.shard();
  }

  /** The attachments that belong in a dataset. */
  public List<RelativePath> delivered() {
    return attachments.files().stream()
        .map(DataFile::relativePath)
        .filter(name -> !name.text().equals(AttachmentKind.OUTLINES) && !isFiltered(name.text()))
        .toList();
  }

  /** Its rows with their dropped columns, and then its filtered records. */
  public List<Segment> segments(Builder builder) {
    Reuse.Saved saved = saved();
    Segment rows =
        Segment.of(new Reuse.Part(account.rows(), List.of(), true, saved, null), saved, builder);
    Map<String, ArtifactReference> files = attached();
    return Stream.concat(
            Stream.of(rows).filter(_ -> !account.rows().isEmpty()),
            groups.stream()
                .map(group ->
                    Segment.of(
                        group,
                        candidate.attachmentFolder(),
                        requireNonNull(files.get(group.file().text())).sha256())))
        .toList();
  }

  /** Its rows' files, in the form in which a plan stores what it reuses. */
  Reuse.Saved saved() {
    Map<String, ArtifactReference> beside = attached();
    beside.keySet().removeIf(VerifiedOutput::isFiltered);
    return new Reuse.Saved(
        candidate.files().stream().map(file -> in(candidate.datasetPath(), file)).toList(),
        new Reuse.ShardOutput(
            Ranges.compact(account.rows()),
            candidate.datasetSchemaDigest(),
            attachments.pendingProcessors()),
        beside,
        null);
  }

  /** The values of its filtered records, with the images that they name. */
  List<Offer> filteredValues() {
    Map<String, ArtifactReference> files = attached();
    Map<String, ArtifactReference> images = new TreeMap<>(Characters.CODE_POINT_ORDER);
    files.forEach((name, file) -> {
      if (name.startsWith(LeftOut.FOLDER + "images/")) {
        images.put(name.substring(LeftOut.FOLDER.length()), file);
      }
    });
    return groups.stream()
        .<Offer>map(group ->
            new Offer.Values(
                group.records(),
                new Reuse.Saved(
                    List.of(requireNonNull(files.get(group.file().text()))), null, images, null),
                group.columns(),
                group.rule()))
        .toList();
  }

  private Map<String, ArtifactReference> attached() {
    Map<String, ArtifactReference> files = new TreeMap<>(Characters.CODE_POINT_ORDER);
    attachments
        .files()
        .forEach(
            file -> files.put(file.relativePath().text(), in(candidate.attachmentFolder(), file)));
    return files;
  }

  private static boolean isFiltered(String attachment) {
    return attachment.startsWith(LeftOut.FOLDER);
  }

  private static ArtifactReference in(AbsolutePath folder, DataFile file) {
    return new ArtifactReference(folder.resolve(file.relativePath().text()), file.sha256());
  }
}
