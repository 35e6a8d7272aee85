package dev.plumbline.audit;

/** How many records and folders are open to others or linked twice, and the first of them. */
record SharedFiles(long count, String first) {
  static final SharedFiles NONE = new SharedFiles(0, "");

  SharedFiles plus(SharedFiles later) {
    return count == 0 ? later : new SharedFiles(count + later.count, first);
  }
}
