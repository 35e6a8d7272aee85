package dev.plumbline.pace;

import java.util.List;

/**
 * What servers report of themselves.
 *
 * @param cacheUse the share of the KV cache that is in use; 0 if it is not reported
 */
public record ServerLoad(long running, long waiting, double cacheUse, CacheCounts counts) {
  /** {@code counts} also has the servers that are no longer in service. */
  public static ServerLoad total(List<ServerLoad> servers, CacheCounts counts) {
    return new ServerLoad(
        servers.stream().mapToLong(ServerLoad::running).sum(),
        servers.stream().mapToLong(ServerLoad::waiting).sum(),
        servers.stream().mapToDouble(ServerLoad::cacheUse).average().orElse(0),
        counts);
  }

  /** The part of a server's requests that are this job's, if it has {@code open} of them. */
  public ServerLoad shareOf(long open) {
    double share = Math.min(1, (double) open / Math.max(1, running + waiting));
    return new ServerLoad(
        Math.round(share * running), (long) Math.ceil(share * waiting), cacheUse, counts);
  }
}
