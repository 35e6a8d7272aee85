package dev.plumbline.servers;

import org.jspecify.annotations.Nullable;

/**
 * Weights that a server's argument names besides the deployment's model: a draft model, or a LoRA
 * adapter.
 *
 * @param item the position of the argument that names it
 * @param source a path, or a name on the Hub
 * @param adapter the model name under which requests reach an adapter
 */
public record ExtraModel(
    int item, String source, @Nullable String revision, @Nullable String adapter) {
  public boolean isOnHub() {
    return !source.startsWith("/") && !source.startsWith(".");
  }

  /** The key of its commit among a lock's pins. */
  public String hubKey() {
    return revision == null ? source : source + "@" + revision;
  }
}
