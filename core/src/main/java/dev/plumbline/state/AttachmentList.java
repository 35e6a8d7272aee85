package dev.plumbline.state;

import dev.plumbline.document.Limits;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * {@code attachments.json}: the files that a builder has written beside its rows, such as images. A
 * candidate has one for its shard, and a merged dataset one for all shards.
 *
 * @param pendingProcessors the processors that need the whole dataset, and have not run yet
 */
public record AttachmentList(List<DataFile> files, List<String> pendingProcessors) {
  public static final String FILE = "attachments.json";

  /** A candidate keeps the files in this folder, beside its rows. */
  public static final String FOLDER = "attachments";

  public static final AttachmentList NONE = new AttachmentList(List.of(), List.of());

  public static final RecordFormat<AttachmentList> FORMAT =
      new RecordFormat<>("attachment list", Limits.PLAN, AttachmentList::declare, (_, _) -> {});

  public boolean isEmpty() {
    return files.isEmpty() && pendingProcessors.isEmpty();
  }

  private static AttachmentList declare(Fields<AttachmentList> f) {
    return new AttachmentList(
        f.key("files", Shapes.list(DataFile.SHAPE), AttachmentList::files).required(),
        f.key("pending_processors", Shapes.list(Format.STRING), AttachmentList::pendingProcessors)
            .required());
  }
}
