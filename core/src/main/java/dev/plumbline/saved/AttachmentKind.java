package dev.plumbline.saved;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** How a file beside the rows belongs to them. */
public enum AttachmentKind {
  /** A table with one row for each of the shard's rows. */
  TABLE,
  /** A row names it. */
  IMAGE,

  /** A plugin has written it, and nothing says for which rows. */
  LOOSE;

  private static final String TABLE_FILE = "/batch_00000.parquet";

  /** The table of the columns that the dataset leaves out. */
  public static final String DROPPED = "dropped-columns-parquet-files" + TABLE_FILE;

  /**
   * The table of what Parquet does not keep: the order of an object's keys, and which numbers were
   * integers. Only {@code --reuse} needs it, so it stays with its shard.
   */
  public static final String OUTLINES = "plumb-outlines" + TABLE_FILE;

  public static AttachmentKind of(String name, Builder builder) {

    boolean isTable =
        Stream.concat(
                Stream.of(DROPPED, OUTLINES),
                builder.processors().stream()
                    .filter(each -> each.at("processor_type").spelling().equals("schema_transform"))
                    .map(each -> "processors-files/" + each.at("name").spelling() + TABLE_FILE))
            .anyMatch(name::equals);
    return isTable
        ? TABLE
        : name.matches("images/(.*/)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\\.\\w+")
            ? IMAGE
            : LOOSE;
  }

  /** The path of each attachment of this kind, by its name. */
  public Map<String, AbsolutePath> among(Reuse.Saved saved, Builder builder) {
    Map<String, AbsolutePath> paths = new LinkedHashMap<>();
    saved.attachments().forEach((name, file) -> paths.put(name, file.path()));
    paths.keySet().removeIf(name -> of(name, builder) != this);
    return paths;
  }
}
