package dev.plumbline.diagnostics;

/** Whether a diagnostic stops the work. */
public enum Severity {
  ERROR("error"),
  /** Legal, but probably not what was meant. */
  WARNING("warning");

  private final String word;

  Severity(String word) {
    this.word = word;
  }

  @Override
  public String toString() {
    return word;
  }
}
