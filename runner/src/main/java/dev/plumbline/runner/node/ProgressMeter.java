package dev.plumbline.runner.node;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Usage;
import dev.plumbline.pace.Governor;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.protocol.ProgressLog;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an attempt's {@link Account} and progress records up to date, and detects when the models
 * stop sending tokens.
 */
final class ProgressMeter {
  private static final Duration FIRST_INTERVAL = Duration.ofSeconds(1);
  private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(10);
  private static final Duration NOTABLE_SILENCE = Duration.ofSeconds(20);
  private static final Duration STALL = Duration.ofSeconds(45);

  private final ProgressLog log;
  private final long records;
  private final long earlierRequests;
  private final Dispatcher dispatcher;
  private final Governor governor;
  private final Serving serving;
  private final Instant start = Instant.now();
  private Instant nextWrite = start.plus(FIRST_INTERVAL);
  private Usage usage = Usage.NONE;
  private boolean hasBegun;
  private long kept;
  private long rows;
  private long reportedRows = -1;
  private List<Reject> reportedExhausted = List.of();
  private Instant lastToken = start;
  private Instant lastSignOfLife = start;
  private Instant lastRow = start;
  private boolean wasStalled;
  private List<Double> serversProgress = List.of();
  private @Nullable String throttling;

  ProgressMeter(
      ProgressLog log, long records, Dispatcher dispatcher, Governor governor, Serving serving) {
    this.governor = governor;
    this.log = log;
    this.records = records;
    this.earlierRequests = serving.requests();
    this.dispatcher = dispatcher;
    this.serving = serving;
  }

  /** The shard's other records have rows from earlier attempts. */
  void surveyed(List<RecordRange> missing) {
    kept = records - missing.stream().mapToLong(RecordRange::length).sum();
    rows = kept;
  }

  /** The first call marks the end of the start-up. */
  void begin() {
    if (!hasBegun) {
      hasBegun = true;
      resetSilence();
      write();
    }
  }

  void saved(long more) {
    rows += more;
    lastRow = Instant.now();
  }

  /** {@code hasPassedTest} says that a silent model has answered a small request. */
  void count(Usage more, boolean hasPassedTest) {
    if (hasPassedTest || serving.isRestarting()) {
      lastSignOfLife = Instant.now();
    }
    usage = usage.plus(more);
    List<Double> progress = serving.backends().stream().map(Backend::progress).toList();
    if (!more.columns().isEmpty()) {
      throttling = null;
    }
    boolean isIdle = governor.openRequests() == 0 && throttling == null;
    if (isIdle || !more.columns().isEmpty() || !progress.equals(serversProgress)) {
      resetSilence();
    }
    serversProgress = progress;
  }

  /**
   * A request that a busy server has refused waits in the worker. It counts as open until an answer
   * comes.
   */
  void throttled(RecordFailure failure) {
    throttling = Words.fill("in the column `{}`: {}", failure.column(), failure.message());
  }

  /**
   * The last error message from a server, if it has only said that it is busy since its last
   * successful answer.
   */
  Optional<String> throttling() {
    return Optional.ofNullable(throttling);
  }

  /** For how long requests have been open without a token. */
  private Duration silence() {
    return hasBegun ? Duration.between(lastToken, Instant.now()) : Duration.ZERO;
  }

  Duration withoutSignOfLife() {
    return hasBegun ? Duration.between(lastSignOfLife, Instant.now()) : Duration.ZERO;
  }

  void resetSilence() {
    lastToken = Instant.now();
    lastSignOfLife = lastToken;
  }

  /** Writes more often at first, when the user is likely to be watching. */
  void writeIfDue() {
    Instant now = Instant.now();
    if (now.isAfter(nextWrite)) {
      long millis = Duration.between(start, now).toMillis() / 30;
      nextWrite =
          now.plusMillis(
              Math.clamp(millis, FIRST_INTERVAL.toMillis(), LONGEST_INTERVAL.toMillis()));
      write();
    }
  }

  void write() {
    long sentToServers = serving.requests() - earlierRequests;
    boolean isSilent = silence().compareTo(NOTABLE_SILENCE) > 0;
    boolean isStalled = rows > kept && lastRow.plus(STALL).isBefore(Instant.now());
    JobLog.bestEffort(() -> {
      log.account(
          new Account(
              log.now(),
              usage.plus(new Usage(sentToServers, 0, 0, List.of())),
              dispatcher.remade(),
              dispatcher.exhausted(),
              dispatcher.exhaustedByCuts(),
              isSilent && dispatcher.outage() == null ? throttling : dispatcher.outage(),
              isSilent ? new Timestamp(lastToken) : null,
              hasBegun ? governor.times() : List.of(),
              serving.sickReplicas()));
      if (hasBegun && (rows != reportedRows || isStalled != wasStalled)) {
        log.report(kept, rows, usage.outputTokens(), isStalled);
        wasStalled = isStalled;
        reportedRows = rows;
      }
      List<Reject> exhausted = dispatcher.listExhausted();
      if (!exhausted.equals(reportedExhausted)) {
        log.exhausted(exhausted);
        reportedExhausted = exhausted;
      }
    });
  }
}
