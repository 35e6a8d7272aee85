package dev.plumbline.keep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Keep;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each text has 200 words, of which the first {@code template} are the same in all. */
class SieveTest {
  private static final Keep KEEP =
      new Keep(List.of(), 1, List.of(new Keep.Unique("text", 0.8)), List.of(), null);
  private static final int PAIRS = 1500;

  private final Random chance = new Random(1);

  @ParameterizedTest
  @CsvSource({"0, 10, 0.9", "120, 10, 0.9", "160, 10, 0.9", "0, 21, 0.8"})
  void plantedCopiesAreFound(int template, int changed, double similarity) {
    List<String> first = text(template);

    assertThat(Shingles.similarity(shingles(first), shingles(edited(first, changed))))
        .isBetween(similarity, similarity + 0.01);
    assertThat(found(template, changed)).isGreaterThanOrEqualTo(PAIRS * 99 / 100);
  }

  @ParameterizedTest
  @CsvSource({"0, 22", "0, 36", "160, 36"})
  void nothingBelowTheSimilarityIsRemovedHoweverMuchIsTemplate(int template, int changed) {
    assertThat(found(template, changed)).isZero();
  }

  @Test
  void aShortTextIsLikeOnlyItselfAndAnEmptyOneLikeNone() {
    Texts texts = Texts.inMemory();
    Sieve sieve = new Sieve(KEEP, texts);
    List<String> all = List.of("", "", "a b", "a b c", "a b", "b a");
    IntStream.range(0, all.size()).forEach(i -> texts.put(i, List.of(all.get(i))));

    assertThat(IntStream.range(0, all.size()).filter(i -> sieve.admit(i).isPresent()))
        .containsExactly(4);
  }

  private int found(int template, int changed) {
    Texts texts = Texts.inMemory();
    Sieve sieve = new Sieve(KEEP, texts);
    for (int i = 0; i < PAIRS; i++) {
      List<String> words = text(template);
      texts.put(i, List.of(String.join(" ", words)));
      texts.put(PAIRS + i, List.of(String.join(" ", edited(words, changed))));
      assertThat(sieve.admit(i)).isEmpty();
    }
    return (int) IntStream.range(PAIRS, 2 * PAIRS).filter(i -> sieve.admit(i).isPresent()).count();
  }

  private List<String> text(int template) {
    return IntStream.range(0, 200)
        .mapToObj(i -> i < template ? "t" + i : "w" + chance.nextInt())
        .toList();
  }

  private List<String> edited(List<String> words, int last) {
    return IntStream.range(0, words.size())
        .mapToObj(i -> i < words.size() - last ? words.get(i) : "w" + chance.nextInt())
        .toList();
  }

  private static long[] shingles(List<String> words) {
    return Shingles.of(String.join(" ", words));
  }
}
