package dev.plumbline.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.StateFixture;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordFormatTest {
  private static final StateFixture HEALTHY = StateFixture.HEALTHY;
  private static final String RUN = new String(HEALTHY.source("run").bytes(), UTF_8);

  @Test
  void everyKindIsWrittenAsItWasRead() {
    StateFixture.FORMATS.forEach(RecordFormatTest::assertRoundTrip);
  }

  private static <T> void assertRoundTrip(String name, RecordFormat<T> format) {
    Recorded<T> written = format.record(name, HEALTHY.read(name, format).value()).orElseThrow();

    assertThat(written.source().bytes()).isEqualTo(HEALTHY.source(name).bytes());
    assertThat(written.digest()).isEqualTo(Sha256.of(HEALTHY.source(name).bytes()));
  }

  @Test
  void valueThatBreaksAnInvariantCannotBeWritten() {
    ShardManifest shard = HEALTHY.shard(1).value();
    var empty =
        new ShardManifest(
            shard.runId(),
            shard.shardId(),
            shard.createdAt(),
            1,
            new RecordRange(5, 5),
            shard.resumeWorkspace(),
            null);

    assertThat(Scenario.errors(ShardManifest.FORMAT.record("shard.json", empty)))
        .containsExactly(Code.RANGE_BOUNDS);
  }

  @Test
  void whatIsNotOneObjectIsASyntaxError() {
    assertThat(
            List.of(
                "",
                "[]",
                RUN.substring(0, 99),
                RUN + RUN,
                Character.toString(0xFEFF) + RUN,
                "\0\1\2",
                "[".repeat(999)))
        .allSatisfy(text ->
            assertThat(Scenario.errors(RunManifest.FORMAT.read(Source.of("run.json", text))))
                .containsExactly(Code.RECORD_SYNTAX));
  }

  @Test
  void anotherSpellingOfTheSameValueIsNotCanonical() {
    assertThat(
            List.of(
                RUN.strip(),
                RUN.replace("\n", "\r\n"),
                RUN.replace("\"r\"", "\"\\u0072\""),
                RUN.replace("\"shard_count\": 4", "\"shard_count\": 4,\n  \"shard_count\": 4")))
        .allSatisfy(text ->
            assertThat(Scenario.errors(RunManifest.FORMAT.read(Source.of("run.json", text))))
                .containsExactly(Code.RECORD_CANONICAL));
  }

  @ParameterizedTest
  @CsvSource({
    "2026-03-02T09:00:00Z,2026-03-02T09:00:00Z",
    "2026-03-02T09:00:07.12Z,2026-03-02T09:00:07.120000Z",
    "0001-01-01T00:00:00.000001999Z,0001-01-01T00:00:00.000001Z"
  })
  void timesAreSpeltAsPythonSpellsThem(Instant instant, String text) {
    assertThat(new Timestamp(instant)).hasToString(text);
  }

  @ParameterizedTest
  @CsvSource({
    "PENDING, PENDING RESTARTING STARTING FAILED STOPPED",
    "RESTARTING, RESTARTING STARTING FAILED STOPPED",
    "STARTING, RESTARTING STARTING READY FAILED STOPPED",
    "READY, RESTARTING READY FAILED STOPPED",
    "FAILED, FAILED STOPPED",
    "STOPPED, STOPPED"
  })
  void readinessMovesOnlyAsTheFormatAllows(ReadinessState from, String to) {
    assertThat(Stream.of(ReadinessState.values()).filter(from::mayBecome).map(Enum::name))
        .containsExactly(to.split(" ", -1));
  }
}
