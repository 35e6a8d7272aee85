package dev.plumbline.shape;

/** How much a file may leave to its reader. */
public enum Strictness {
  /** People write it: defaults apply, and a name may be an unquoted number. */
  AUTHORED,
  /** A program wrote it: every field is there, exactly as it would be written again. */
  STORED
}
