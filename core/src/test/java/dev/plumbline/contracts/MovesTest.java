package dev.plumbline.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MovesTest {
  @Test
  void twoMovesInARowTakeEachRecordWhereBothWould() {
    Random chance = new Random(0);
    for (int round = 0; round < 200; round++) {
      Moves first = any(chance);
      Moves second = any(chance);
      Map<Long, Long> expected = new TreeMap<>(pairs(first));
      expected.replaceAll((_, middle) -> pairs(second).get(middle));
      expected.values().removeIf(Objects::isNull);

      Moves both = first.then(second);

      assertThat(pairs(both)).isEqualTo(expected);
      assertThat(Ranges.records(both.targets()))
          .containsExactlyInAnyOrderElementsOf(expected.values());
      assertThat(
              Moves.SHAPE
                  .read(
                      Place.root(Source.of("", ""), Moves.SHAPE.write(both)),
                      Strictness.STORED,
                      new Findings())
                  .value())
          .isEqualTo(both);
    }
  }

  /** Each of ten blocks of five records sends some of them into a block of its own. */
  private static Moves any(Random chance) {
    List<Integer> targets = new ArrayList<>(IntStream.range(0, 10).boxed().toList());
    Collections.shuffle(targets, chance);
    return new Moves(
        IntStream.range(0, 10)
            .mapToObj(block -> {
              int length = 1 + chance.nextInt(5);
              return new Moves.Run(
                  5L * block + chance.nextInt(6 - length),
                  length,
                  5L * targets.get(block) + chance.nextInt(6 - length));
            })
            .toList());
  }

  private static Map<Long, Long> pairs(Moves moves) {
    Map<Long, Long> pairs = new TreeMap<>();
    moves
        .runs()
        .forEach(run ->
            LongStream.range(0, run.length())
                .forEach(at -> pairs.put(run.from() + at, run.to() + at)));
    return pairs;
  }
}
