package dev.plumbline.pace;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Divides an alias's limit among the workers. */
final class Shares {
  private Shares() {}

  /**
   * One worker's position.
   *
   * @param demand the requests that it has open or ready
   * @param taken the most that it may have open now, since a lower share takes time to have effect
   */
  record Claim(long demand, long taken) {}

  /**
   * Shares follow demand. A share rises only by what the other workers have given back, so that the
   * limit also holds while shares change.
   */
  static List<Long> of(int limit, List<Claim> claims) {
    if (limit == 0) {
      return Collections.nCopies(claims.size(), 0L);
    }
    long demand = claims.stream().mapToLong(claim -> claim.demand + 1).sum();
    long free = Math.max(0, limit - claims.stream().mapToLong(Claim::taken).sum());
    // Each worker keeps one request, so that none of its records waits for ever.
    long divided = Math.max(0, limit - claims.size());
    List<Long> shares = new ArrayList<>();
    for (Claim claim : claims) {
      long extra = divided * (claim.demand + 1) / demand;
      divided -= extra;
      demand -= claim.demand + 1;
      long share = Math.min(1 + extra, limit < claims.size() ? 1 : claim.taken + free);
      free -= Math.clamp(share - claim.taken, 0, free);
      shares.add(share);
    }
    return shares;
  }
}
