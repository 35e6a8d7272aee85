package dev.plumbline.diagnostics;

/** Whether a diagnostic stops the work. */
public enum Severity {
  /** It cannot work. */
  ERROR("error"),
  /** It would almost surely fail the run or spoil its rows. An error, unless `allow` lists it. */
  ALLOWABLE("error"),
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
