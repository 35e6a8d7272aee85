package dev.plumbline.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.document.Node;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells a worker where saved rows are. */
public final class PartRequest {
  private PartRequest() {}

  /** {@code saved} names the files to read. */
  public static Node.Mapping of(List<RecordRange> records, Reuse.Saved saved, Builder builder) {
    Node.Mapping part =
        of(
            records,
            saved.rows().stream().map(ArtifactReference::path).toList(),
            saved.output() == null ? null : saved.output().order());
    for (AttachmentKind kind : AttachmentKind.values()) {
      List<String> names =
          saved.attachments().keySet().stream()
              .filter(name -> AttachmentKind.of(name, builder) == kind)
              .toList();
      part =
          part.with(
              Words.of(kind),
              Node.of(
                  names,
                  name ->
                      Node.of(
                          List.of(
                              name, requireNonNull(saved.attachments().get(name)).path().text()),
                          Node::of)));
    }
    return part;
  }

  /** {@code order} is null for batches, whose rows have their record indices. */
  public static Node.Mapping of(
      List<RecordRange> records, List<AbsolutePath> files, @Nullable List<RecordRange> order) {
    return Node.Mapping.EMPTY
        .with("records", Ranges.write(records))
        .with("files", Node.of(files, AbsolutePath.SHAPE::write))
        .with("order", order == null ? Node.Null.VALUE : Ranges.write(order));
  }
}
