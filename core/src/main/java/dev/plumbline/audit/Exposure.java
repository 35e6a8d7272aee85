package dev.plumbline.audit;

/** How many records and folders are open to others or linked twice, and the first of them. */
record Exposure(long count, String first) {
  static final Exposure NONE = new Exposure(0, "");

  Exposure plus(Exposure later) {
    return count == 0 ? later : new Exposure(count + later.count, first);
  }
}
