package dev.plumbline.joins;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.document.Node;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.StateFixture;
import dev.plumbline.testing.Trees;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinPropertiesTest {
  private static final StateFixture HEALTHY = StateFixture.HEALTHY;

  /**
   * What no join compares for equality: times, which are ordered, and facts that only files or the
   * scheduler can confirm.
   */
  private static final Pattern FREE =
      Pattern.compile(".*(_at|/array_job_id|/dataset_schema_digest|/files/\\d/(sha256|byte_size))");

  @ParameterizedTest
  @CsvSource({
    "shards,run shard0 shard1 shard2 shard3",
    "attempt,attempt",
    "readiness,readiness",
    "winner,attempt result candidate winner"
  })
  void changingAnyComparedFieldFailsTheJoin(String join, String records) {
    assertThat(HEALTHY.join(join).diagnostics()).isEmpty();
    var random = new SplittableRandom(1);
    int joined = 0;
    for (String record : records.split(" ", -1)) {
      for (var field :
          Trees.values(Trees.yaml(new String(HEALTHY.source(record).bytes(), UTF_8))).entrySet()) {
        String pointer = "/" + record + field.getKey();
        // The attempt join does not see the candidate whose digest this is.
        boolean isFree =
            FREE.matcher(pointer).matches()
                || (join.equals("attempt") && pointer.endsWith("candidate_output/sha256"));
        for (int round = 0;
            round < 10 && !isFree && field.getValue() instanceof Node.Scalar value;
            round++) {
          StateFixture changed = HEALTHY.with(pointer, other(value, random));
          RecordFormat<?> format =
              StateFixture.FORMATS.get(record.startsWith("shard") ? "shard1" : record);
          if (format.read(changed.source(record)).value().isPresent()) {
            joined++;
            assertThat(changed.join(join).value()).as(pointer).isEmpty();
          }
        }
      }
    }
    assertThat(joined)
        .as("changes that left the record sound, and so reached the join")
        .isGreaterThan(50);
  }

  /** Differs in the last character or by a little, so that it usually keeps its type. */
  private static Node other(Node.Scalar value, SplittableRandom random) {
    if (value instanceof Node.Int number) {
      return Node.of(
          number.value().longValue() + (random.nextBoolean() ? 1L : -1L) * random.nextInt(1, 3));
    }
    if (value instanceof Node.Bool bool) {
      return Node.of(!bool.value());
    }
    String text = value.text();
    String digits = "0123456789".replace(text.substring(text.length() - 1), "");
    return Node.of(
        text.substring(0, text.length() - 1) + digits.charAt(random.nextInt(digits.length())));
  }

  @Test
  void onlyTheCompleteSetInOrderJoins() {
    var random = new SplittableRandom(2);
    for (int round = 0; round < 300; round++) {
      int[] order = random.ints(random.nextInt(6), 0, 4).toArray();

      assertThat(HEALTHY.joinShards(order).value().isPresent())
          .isEqualTo(Arrays.equals(order, new int[] {0, 1, 2, 3}));
    }
    assertThat(HEALTHY.joinShards(0, 1, 2).diagnostics())
        .extracting(Diagnostic::message)
        .containsExactly("the run's `shard_count` needs the plan's 4 shards, but the set has 3");
    assertThat(Scenario.errors(HEALTHY.joinShards(0, 1, 2, 3, 3))).containsExactly(Code.SHARD_SET);
  }

  @Test
  void joinGivesWhatItHasProved() {
    assertThat(HEALTHY.joinShards(0, 1, 2, 3).orElseThrow().plan()).isSameAs(StateFixture.PLAN);
    assertThat(HEALTHY.join("attempt").orElseThrow())
        .isEqualTo(StateFixture.PLAN.plan().shards().get(1));
  }
}
