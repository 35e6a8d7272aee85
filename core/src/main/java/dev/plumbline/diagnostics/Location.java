package dev.plumbline.diagnostics;

import org.jspecify.annotations.Nullable;

/**
 * A place in a file.
 *
 * @param line counted from 1
 * @param column counted from 1, in code points
 * @param path a JSON Pointer to the value, which may be one that is missing
 * @param excerpt the source line, or null where the file has no text to show
 */
public record Location(String file, int line, int column, String path, @Nullable Excerpt excerpt) {
  /** The location of a whole file. */
  public static Location of(String file) {
    return new Location(file, 1, 1, "", null);
  }

  /** One line of source, split around the part to mark. It contains no secret. */
  public record Excerpt(String before, String marked, String after) {}
}
