package dev.plumbline.compiler;

import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that the user wrote.
 *
 * @param catalog the profile file, or null for the built-in local profile
 * @param neighbours opens the builder, whose name is not known until the run file is read
 */
public record Authored(Source run, @Nullable Source catalog, Neighbours neighbours) {
  /** Opens a file that the run file names, relative to the run file's folder. */
  @FunctionalInterface
  public interface Neighbours {
    Opened open(LocalPath path);
  }

  /** A file's content, or why there is none. */
  public sealed interface Opened {}

  /** The file could be read. */
  public record Found(Source source) implements Opened {}

  /**
   * The file could not be read.
   *
   * @param reason completes "cannot be read: ..."
   * @param siblings the names of the other files in its folder, one of which the user may have
   *     meant
   */
  public record Missing(String reason, List<String> siblings) implements Opened {}
}
