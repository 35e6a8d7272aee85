package dev.plumbline.pace;

/**
 * What the plan allows for one alias.
 *
 * @param most the most open requests; without {@code isAuto}, also the number to keep open
 * @param replicas 0 for a hosted model
 * @param longestQueue the most requests that should wait at one replica
 */
public record Bounds(String alias, boolean isAuto, int most, int replicas, long longestQueue) {
  private static final int FIRST_PER_REPLICA = 16;
  private static final int FIRST_HOSTED = 8;

  /** The number of open requests to start with. */
  public int first() {
    return isAuto ? Math.min(most, Math.max(FIRST_HOSTED, FIRST_PER_REPLICA * replicas)) : most;
  }

  Bounds on(int inService) {
    return new Bounds(alias, isAuto, most, inService, longestQueue);
  }

  public Bounds atMost(long requests) {
    return new Bounds(alias, isAuto, Math.clamp(requests, 1, most), replicas, longestQueue);
  }
}
