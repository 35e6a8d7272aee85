package dev.plumbline.cli;

/** A command's exit code. {@code HOLDS} means success: the command worked and found no errors. */
enum Exit {
  HOLDS(0),
  REFUSED(1),
  USAGE(2),
  UNAVAILABLE(3),
  BUG(70);

  private final int code;

  Exit(int code) {
    this.code = code;
  }

  int code() {
    return code;
  }
}
