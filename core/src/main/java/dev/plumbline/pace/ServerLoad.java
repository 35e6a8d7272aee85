package dev.plumbline.pace;

import java.util.List;

/**
 * What servers report of themselves.
 *
 * @param cacheUse the share of the KV cache that is in use; 0 if it is not reported
 * @param preemptions how often, since their start, they have dropped a request's cache to make room
 */
public record ServerLoad(long running, long waiting, double cacheUse, long preemptions) {
  public static ServerLoad total(List<ServerLoad> servers) {
    return new ServerLoad(
        servers.stream().mapToLong(ServerLoad::running).sum(),
        servers.stream().mapToLong(ServerLoad::waiting).sum(),
        servers.stream().mapToDouble(ServerLoad::cacheUse).average().orElse(0),
        servers.stream().mapToLong(ServerLoad::preemptions).sum());
  }
}
