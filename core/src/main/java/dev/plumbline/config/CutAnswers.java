package dev.plumbline.config;

/** What happens to an answer that stops at {@code max_tokens}, or at the end of the context. */
public enum CutAnswers {
  /** The model is asked again. A record whose answer is still cut is rejected. */
  RETRY,
  /** The answer is stored, and its row is marked. */
  KEEP,
  /** The record is rejected at once. */
  REJECT
}
