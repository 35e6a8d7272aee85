package dev.plumbline.reuse;

import dev.plumbline.resolve.Builder;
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

  public static AttachmentKind of(String name, Builder builder) {
    boolean isTable =
        Stream.concat(
                Stream.of(Definition.DROPPED_FOLDER),
                builder.processors().stream()
                    .filter(each -> each.at("processor_type").spelling().equals("schema_transform"))
                    .map(each -> "processors-files/" + each.at("name").spelling()))
            .anyMatch(folder -> name.equals(folder + TABLE_FILE));
    return isTable
        ? TABLE
        : name.matches("images/(.*/)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\\.\\w+")
            ? IMAGE
            : LOOSE;
  }
}
