package dev.plumbline.shape;

/** Whether a file may omit fields and use loose forms. */
public enum Strictness {
  /** The user writes the file: defaults apply, and a name may be an unquoted number. */
  AUTHORED,
  /** A program wrote the file: every field is present, exactly as it would be written again. */
  STORED
}
