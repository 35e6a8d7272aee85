package dev.plumbline.cli;

/** What a command's exit code tells a script. */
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
