package dev.plumbline.runner.node.endpoint;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.zip.CRC32C;

/**
 * Remembers which servers were sent which starts of a request. It compares bytes, and so needs no
 * tokenizer, and no knowledge of records or seed rows.
 */
final class Prefixes {
  private static final int SHORTEST_BYTES = 512;

  /** Each remembered start is longer than the one before by this fraction. */
  private static final int GROWTH_DIVISOR = 4;

  /** A start that more requests have had is a common instruction, and not one record's text. */
  private static final int MOST_USES_OF_OWN_TEXT = 64;

  private static final int ENTRIES_PER_SERVER = 1 << 14;
  private static final int MOST_ENTRIES = 1 << 18;

  private final SequencedMap<Start, Seen> recent =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  /** The first {@code bytes} of a request's body. */
  record Start(int bytes, int checksum) {}

  private static final class Seen {
    final BitSet servers = new BitSet(1);
    long uses;
  }

  /** Shortest first. */
  static List<Start> startsOf(byte[] body) {
    List<Start> starts = new ArrayList<>();
    CRC32C checksum = new CRC32C();
    for (int from = 0, to = SHORTEST_BYTES;
        to <= body.length;
        from = to, to += to / GROWTH_DIVISOR) {
      checksum.update(body, from, to - from);
      starts.add(new Start(to, (int) checksum.getValue()));
    }
    return starts;
  }

  /**
   * Those of the candidates that were sent the longest of these starts; all of them if none was
   * sent any.
   */
  BitSet best(List<Start> starts, BitSet candidates) {
    for (Start start : starts.reversed()) {
      Seen seen = recent.get(start);
      if (seen != null && seen.servers.intersects(candidates)) {
        BitSet best = (BitSet) candidates.clone();
        best.and(seen.servers);
        return best;
      }
    }
    return candidates;
  }

  /** Returns how many bytes this server was sent before, apart from common instructions. */
  int add(List<Start> starts, int server, int servers) {
    int common = 0;
    int known = 0;
    for (Start start : starts) {
      Seen seen = recent.computeIfAbsent(start, _ -> new Seen());
      known = seen.servers.get(server) ? start.bytes : known;
      common = ++seen.uses > MOST_USES_OF_OWN_TEXT ? start.bytes : common;
      seen.servers.set(server);
    }
    while (recent.size() > Math.min(MOST_ENTRIES, (long) ENTRIES_PER_SERVER * servers)) {
      recent.pollFirstEntry();
    }
    return Math.max(0, known - common);
  }
}
