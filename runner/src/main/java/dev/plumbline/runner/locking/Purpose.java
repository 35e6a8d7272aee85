package dev.plumbline.runner.locking;

/**
 * Why the environment is inspected. This decides what is written, and what is reused from the last
 * lock.
 */
public enum Purpose {
  /** To find mistakes. Nothing is written, and what cannot be seen from here is skipped. */
  CHECK,
  /** To bring the lock up to date with the files. The site's facts stay as they were. */
  REFRESH,
  /**
   * The same, without the seconds that Data Designer takes to validate the builder. A preview is
   * about to run it.
   */
  PREVIEW,
  /** To lock, reading the site again. Hub commits and wheels stay as they were. */
  LOCK,
  /** To lock as if for the first time. */
  UPDATE,

  /** To plan a trial of the site, which has no real model and no real builder. */
  TRIAL
}
