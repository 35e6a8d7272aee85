package dev.plumbline.pace;

/**
 * Keeps the requests within the servers' KV cache. A server admits a request while its prompt fits,
 * and preempts it if the answers then outgrow the cache. That work must be done again.
 */
public record CacheCap(double requests, long preemptions) {
  static final CacheCap NONE = new CacheCap(Double.POSITIVE_INFINITY, 0);

  private static final double SHARE_AFTER_PREEMPTION = 0.98;

  CacheCap next(ServerLoad load, long answers) {
    if (load.counts().preemptions() > preemptions) {
      return new CacheCap(SHARE_AFTER_PREEMPTION * load.running(), load.counts().preemptions());
    }
    // A new request needs little cache at first, so the cap rises only as fast as answers end.
    return new CacheCap(requests + answers * Math.max(0, 1 - load.cacheUse()), preemptions);
  }

  CacheCap times(double factor) {
    return new CacheCap(requests * factor, preemptions);
  }
}
