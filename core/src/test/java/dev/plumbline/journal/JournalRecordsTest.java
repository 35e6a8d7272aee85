package dev.plumbline.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The records that only Plumbline writes. Their bytes are stored data, and so are pinned here. */
class JournalRecordsTest {
  private static final Timestamp START = new Timestamp(Instant.ofEpochSecond(1_800_000_000));
  private static final ProcessId AUTHOR = new ProcessId("login", 7, 9, 11L);

  @Test
  void journalEntriesKeepTheirForm() {
    Decision.Submit retry =
        new Decision.Submit(List.of(new Decision.AttemptRef(3, 2)), 4, List.of(5L), List.of("n1"));
    assertThat(
            Stream.of(
                    retry,
                    new Decision.Merge(),
                    new Decision.Cancel(),
                    new Decision.Continue(List.of(1)))
                .map(decision ->
                    stored(JournalEntry.FORMAT, new JournalEntry(START, AUTHOR, decision))))
        .allMatch(text ->
            text.startsWith(
                "{author:{host:login,job:11,pid:7,start_ticks:9},created_at:2027-01-15T08:00:00Z,decision:"))
        .map(text -> text.replaceAll(".*decision:|,schema_version:1}", ""))
        .containsExactly(
            "{after:[5],attempts:[{ordinal:2,shard:3}],avoid:[n1],kind:submit,throttle:4}",
            "{kind:merge}",
            "{kind:cancel}",
            "{kind:continue,shards:[1]}");
    assertThat(stored(ProcessId.FORMAT, AUTHOR))
        .isEqualTo("{host:login,job:11,pid:7,schema_version:1,start_ticks:9}");
    assertThat(stored(Outcome.FORMAT, new Outcome(Outcome.Kind.REFUSED, START, 5L, "no")))
        .isEqualTo("{at:2027-01-15T08:00:00Z,job:5,kind:refused,reason:no,schema_version:1}");
    assertThat(stored(Claim.FORMAT, new Claim(AUTHOR, START)))
        .startsWith("{at:2027-01-15T08:00:00Z,author:{host:login,");
    assertThat(retry.isRetry()).isTrue();
    assertThat(
            new Decision.Submit(List.of(new Decision.AttemptRef(3, 1)), null, List.of(), List.of())
                .isRetry())
        .isFalse();
    assertThat(retry.attempts().getFirst().folder().text())
        .isEqualTo("shards/shard-00003/attempts/attempt-0002");
  }

  @Test
  void failureKeepsTheFirstNodeThatItIsToldOf() {
    Failure failure =
        Failure.of(Failure.Cause.SERVER_DIED, "raw")
            .on("n1", false)
            .on("n2", true)
            .withMessage("clean")
            .withLog("a.log");
    assertThat(stored(Failure.FORMAT, failure))
        .isEqualTo(
            "{cause:server_died,log:a.log,message:clean,missing:[],node:n1,progressed:true,schema_version:1}");
  }

  @Test
  void causesCallForTheirAnswers() {
    assertThat(causes(Failure.Cause::wouldFailAgain))
        .isEqualTo("setup pin_changed server_start rows yield service skipped damaged");
    assertThat(causes(Failure.Cause::isStartFailure))
        .isEqualTo("setup server_start service skipped");
    assertThat(causes(Failure.Cause::pointsToNode))
        .isEqualTo("setup server_start server_died node_failure");
    assertThat(causes(Failure.Cause::mayComeFromSignal))
        .isEqualTo("server_start server_died worker killed");
    assertThat(Words.of(Failure.Cause.TIME_LIMIT.ending())).isEqualTo("timed_out");
  }

  @Test
  void rowsThatWereKeptAreNeitherProgressNorRate() {
    Progress progress =
        new Progress(START, START.plusSeconds(4), 10, 30, 7, false, false, Map.of());
    assertThat(progress.rowsPerSecond()).isEqualTo(5);
    assertThat(progress.hasAdvanced()).isTrue();
    assertThat(new Progress(START, START, 10, 10, 0, false, false, Map.of()).hasAdvanced())
        .isFalse();
    assertThat(stored(Progress.FORMAT, progress))
        .isEqualTo(
            "{kept:10,rows:30,schema_version:1,started_at:2027-01-15T08:00:00Z,tokens:7,updated_at:2027-01-15T08:00:04Z}");
  }

  private static String causes(Predicate<Failure.Cause> test) {
    return Stream.of(Failure.Cause.values())
        .filter(test)
        .map(Words::of)
        .collect(Collectors.joining(" "));
  }

  /** Without quotes and spaces, once it has been read back. */
  private static <T> String stored(RecordFormat<T> format, T value) {
    Source source = format.record("record.json", value).orElseThrow().source();
    assertThat(format.read(source).orElseThrow().value()).isEqualTo(value);
    return new String(source.bytes(), UTF_8).replaceAll("[\\s\"]", "");
  }
}
