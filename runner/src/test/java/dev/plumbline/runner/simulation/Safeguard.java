package dev.plumbline.runner.simulation;

/** What the protocol relies on. The simulation can take each away, to show that it would notice. */
enum Safeguard {
  ONE_VERDICT,
  ONE_ENTRY_OF_A_NUMBER,
  ONE_CLAIM,
  WHOLE_WRITES,
  CANCELLING_STRAY_JOBS,
  ARRAYS_THAT_FOLLOW_EACH_OTHER,
  A_WATCHERS_SUCCESSOR
}
