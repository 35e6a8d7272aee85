package dev.plumbline.servers;

import dev.plumbline.config.Server;
import org.jspecify.annotations.Nullable;

/**
 * A Hub repository from which a server reads a tokenizer or code, at a revision of its own.
 *
 * @param item the position of the argument that names it
 * @param revisionOption the option from which the server takes the revision
 */
public record ExtraRepository(
    int item, String name, String revisionOption, Server.@Nullable Option revision) {
  /** The key of its commit among a lock's pins. */
  public String hubKey() {
    return revision == null ? name : name + "@" + revision.value();
  }
}
