package dev.plumbline.pace;

/**
 * What has happened in a deployment's KV caches since the job began.
 *
 * @param preemptions how often a server has dropped a request's cache to make room
 * @param promptTokens those that the servers have looked for in their prefix caches; 0 if they have
 *     none, or do not say
 * @param cachedTokens those of them that were found
 * @param repeatedTokens the endpoint's estimate of those that a few recent requests have sent to
 *     the same server. A prefix that many requests share is not counted, since it stays in the
 *     cache by itself
 */
public record CacheCounts(
    long preemptions, long promptTokens, long cachedTokens, long repeatedTokens) {
  public static final CacheCounts NONE = new CacheCounts(0, 0, 0, 0);

  public CacheCounts plus(CacheCounts more) {
    return new CacheCounts(
        preemptions + more.preemptions,
        promptTokens + more.promptTokens,
        cachedTokens + more.cachedTokens,
        repeatedTokens + more.repeatedTokens);
  }

  /** A count that has fallen belongs to a server that was started again. */
  public CacheCounts since(CacheCounts before) {
    return preemptions < before.preemptions || promptTokens < before.promptTokens
        ? this
        : new CacheCounts(
            preemptions - before.preemptions,
            promptTokens - before.promptTokens,
            Math.max(0, cachedTokens - before.cachedTokens),
            repeatedTokens - before.repeatedTokens);
  }
}
