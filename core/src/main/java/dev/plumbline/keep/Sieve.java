package dev.plumbline.keep;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import com.dynatrace.hash4j.similarity.ElementHashProvider;
import com.dynatrace.hash4j.similarity.SimilarityHasher;
import com.dynatrace.hash4j.similarity.SimilarityHashing;
import dev.plumbline.config.Keep;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds a record that is like one of those that were added. MinHash finds candidates, and the real
 * similarity decides. The time for a record does not depend on how many there are.
 */
public final class Sieve {
  /** Texts are candidates if all the hashes of one band agree. */
  private static final int BANDS = 16;

  /** How often a band agrees at the rule's similarity. All bands then miss 3 pairs in 10,000. */
  private static final double AGREEMENT = 0.4;

  private static final int WIDEST_BAND = 8;

  /**
   * Texts with a common template agree in some bands, and must not all be compared with each other.
   */
  private static final int MOST_IN_A_BUCKET = 4;

  private final Texts texts;
  private final List<String> names;
  private final List<Index> indexes = new ArrayList<>();
  private final LongArrayList records = new LongArrayList();

  /** The rule under which {@code record} is alike. */
  public record Match(String rule, long record) {}

  public Sieve(Keep keep, Texts texts) {
    this.texts = texts;
    this.names = keep.uniqueRules().stream().map(Keep.Rule::name).toList();
    keep.unique().forEach(rule -> indexes.add(new Index(rule.similarity())));
  }

  /** Adds the record, and returns the rule under which an earlier one is like it. */
  public Optional<String> admit(long record) {
    if (indexes.isEmpty()) {
      return Optional.empty();
    }
    Probe probe = probe(record);
    Optional<Match> match = find(probe, false, _ -> true);
    add(probe);
    return match.map(Match::rule);
  }

  /** A record's texts, ready to be looked up in any sieve of the same rules. */
  public static final class Probe {
    private final long record;
    private final List<long[]> shingles;
    private final List<Buckets> buckets;

    private Probe(long record, List<long[]> shingles, List<Buckets> buckets) {
      this.record = record;
      this.shingles = shingles;
      this.buckets = buckets;
    }
  }

  public Probe probe(long record) {
    List<long[]> shingles = texts.of(record);
    return new Probe(
        record,
        shingles,
        IntStream.range(0, indexes.size())
            .mapToObj(i -> indexes.get(i).buckets(shingles.get(i)))
            .toList());
  }

  /** With {@code onlyEqual}, only a text with the same runs of words counts. */
  public Optional<Match> find(Probe probe, boolean onlyEqual, LongPredicate among) {
    for (int rule = 0; rule < indexes.size(); rule++) {
      Index index = indexes.get(rule);
      for (int entry : index.candidates(probe.buckets.get(rule), onlyEqual)) {
        long other = records.get(entry);
        if (other != probe.record
            && among.test(other)
            && Shingles.similarity(probe.shingles.get(rule), texts.of(other).get(rule))
                >= (onlyEqual ? 1 : index.similarity)) {
          return Optional.of(new Match(names.get(rule), other));
        }
      }
    }
    return Optional.empty();
  }

  public void add(Probe probe) {
    for (int rule = 0; rule < indexes.size(); rule++) {
      indexes.get(rule).add(probe.buckets.get(rule), records.size());
    }
    records.add(probe.record);
  }

  public int size() {
    return records.size();
  }

  /** Where a text belongs: among those that are equal to it, and in each band. */
  private static final class Buckets {
    final long equal;
    final int[] bands;

    Buckets(long equal, int[] bands) {
      this.equal = equal;
      this.bands = bands;
    }
  }

  /** The buckets of one rule. A bucket's entries are under consecutive keys. */
  private static final class Index {
    private static final Hasher64 HASHER = Hashing.komihash5_0();

    final double similarity;
    private final int width;
    private final SimilarityHasher minHash;
    private final LongIntHashMap equals = new LongIntHashMap();
    private final List<IntIntHashMap> bands =
        Stream.generate(IntIntHashMap::new).limit(BANDS).toList();

    Index(double similarity) {
      this.similarity = similarity;
      this.width =
          Math.clamp(
              Math.round(StrictMath.log(AGREEMENT) / StrictMath.log(Math.min(similarity, 0.99))),
              1,
              WIDEST_BAND);
      this.minHash = SimilarityHashing.superMinHash(BANDS * width, Integer.SIZE).createHasher();
    }

    /** A text without words is in no band, and is like no other. */
    Buckets buckets(long[] shingles) {
      if (shingles.length == 0) {
        return new Buckets(0, new int[0]);
      }
      byte[] signature = minHash.compute(ElementHashProvider.ofValues(shingles));
      int bytes = width * Integer.BYTES;
      return new Buckets(
          HASHER.hashStream().putLongs(shingles).getAsLong(),
          IntStream.range(0, BANDS)
              .map(band -> HASHER.hashBytesToInt(signature, band * bytes, bytes))
              .toArray());
    }

    int[] candidates(Buckets buckets, boolean onlyEqual) {
      IntStream.Builder entries = IntStream.builder();
      collect(place -> equals.getOrDefault(buckets.equal + place, -1), entries);
      for (int band = 0; band < (onlyEqual ? 0 : buckets.bands.length); band++) {
        IntIntHashMap map = bands.get(band);
        int key = buckets.bands[band];
        collect(place -> map.getOrDefault(key + place, -1), entries);
      }
      return entries.build().distinct().toArray();
    }

    private static void collect(IntUnaryOperator entryAt, IntStream.Builder entries) {
      for (int place = 0, entry;
          place < MOST_IN_A_BUCKET && (entry = entryAt.applyAsInt(place)) >= 0;
          place++) {
        entries.add(entry);
      }
    }

    /** A repeated text takes no room in the bands, where it would crowd out different ones. */
    void add(Buckets buckets, int entry) {
      if (buckets.bands.length > 0
          && put(place -> equals.putIfAbsent(buckets.equal + place, entry)) == 0) {
        for (int band = 0; band < BANDS; band++) {
          IntIntHashMap map = bands.get(band);
          int key = buckets.bands[band];
          put(place -> map.putIfAbsent(key + place, entry));
        }
      }
    }

    /** Returns the number of entries that the bucket had. */
    private static int put(IntPredicate isPutAt) {
      int place = 0;
      while (place < MOST_IN_A_BUCKET && !isPutAt.test(place)) {
        place++;
      }
      return place;
    }
  }
}
