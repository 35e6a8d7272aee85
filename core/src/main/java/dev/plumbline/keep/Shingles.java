package dev.plumbline.keep;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.carrotsearch.hppc.IntArrayList;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A text as the set of its runs of five words. Each run is a hash, and they are in ascending order.
 */
final class Shingles {
  private static final int WORDS = 5;
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  private Shingles() {}

  /**
   * {@code words} has one space between words. A shorter text is one run, and an empty one none.
   */
  static long[] of(String words) {
    byte[] text = (words + " ").getBytes(UTF_8);
    IntArrayList starts = IntArrayList.from(0);
    for (int i = 0; i < text.length; i++) {
      if (text[i] == ' ') {
        starts.add(i + 1);
      }
    }
    int count = starts.size() - 1;
    int length = Math.min(WORDS, count);
    long[] runs = new long[words.isEmpty() ? 0 : count - length + 1];
    Arrays.setAll(
        runs,
        i -> HASHER.hashBytesToLong(text, starts.get(i), starts.get(i + length) - starts.get(i)));
    Arrays.sort(runs);
    return IntStream.range(0, runs.length)
        .filter(i -> i == 0 || runs[i] != runs[i - 1])
        .mapToLong(i -> runs[i])
        .toArray();
  }

  /** Jaccard's similarity. */
  static double similarity(long[] one, long[] other) {
    int common = 0;
    for (int i = 0, j = 0; i < one.length && j < other.length; ) {
      int order = Long.compare(one[i], other[j]);
      common += order == 0 ? 1 : 0;
      i += order <= 0 ? 1 : 0;
      j += order >= 0 ? 1 : 0;
    }
    return (double) common / (one.length + other.length - common);
  }
}
