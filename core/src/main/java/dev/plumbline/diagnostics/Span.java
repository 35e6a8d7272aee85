package dev.plumbline.diagnostics;

/** A range of a {@link Source}, as offsets into its UTF-8 bytes. The end is exclusive. */
public record Span(int start, int end) {
  /** The start of the file: for a whole file, and for values that were built and not read. */
  public static final Span START = new Span(0, 0);
}
