package dev.plumbline.runner.node.workers;

import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.Tally;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Usage;
import dev.plumbline.pace.Governor;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.serving.Serving;
import dev.plumbline.runner.protocol.ProgressLog;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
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

  private final long earlierRequests;
  private final Dispatcher dispatcher;
  private final Governor governor;
  private final Serving serving;
  private final InstantSource clock;
  private final Instant start;
  private Instant nextWrite;
  private Usage usage = Usage.NONE;
  private boolean hasBegun;
  private long kept;
  private long savedRows;
  private @Nullable Tally reported;
  private List<Reject> reportedExhausted = List.of();
  private Instant lastToken;
  private Instant lastSignOfLife;
  private Instant lastRow;
  private boolean wasStalled;
  private boolean hasNewColumns;
  private double serversProgress;
  private @Nullable String throttling;

  ProgressMeter(
      ProgressLog log,
      Dispatcher dispatcher,
      Governor governor,
      Serving serving,
      InstantSource clock) {
    this.clock = clock;
    this.start = clock.instant();
    this.nextWrite = start.plus(FIRST_INTERVAL);
    this.lastToken = start;
    this.lastSignOfLife = start;
    this.lastRow = start;
    this.governor = governor;
    this.log = log;

    this.earlierRequests = serving.requests();
    this.dispatcher = dispatcher;
    this.serving = serving;
  }

  /** The rows so far are those of earlier attempts. */
  void surveyed() {
    kept = rows();
  }

  private long rows() {
    return savedRows - dispatcher.duplicateRows();
  }

  /** The first call marks the end of the start-up. */
  void begin() {
    if (!hasBegun) {
      hasBegun = true;
      resetSilence();
      write();
    }
  }

  void savedColumns(BooleanSupplier areNew) {
    if (!hasNewColumns && areNew.getAsBoolean()) {
      hasNewColumns = true;
      reported = null;
    }
  }

  void saved(long more) {
    savedRows += more;
    lastRow = clock.instant();
  }

  /** {@code hasPassedTest} says that a silent model has answered a small request. */
  void count(Usage more, boolean hasPassedTest) {
    if (hasPassedTest || serving.isChanging()) {
      lastSignOfLife = clock.instant();
    }
    usage = usage.plus(more);
    double progress = serving.progress();
    if (!more.columns().isEmpty()) {
      throttling = null;
    }
    boolean isIdle = governor.openRequests() == 0 && throttling == null;
    if (isIdle || !more.columns().isEmpty() || progress != serversProgress) {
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
    return hasBegun ? Duration.between(lastToken, clock.instant()) : Duration.ZERO;
  }

  Duration withoutSignOfLife() {
    return hasBegun ? Duration.between(lastSignOfLife, clock.instant()) : Duration.ZERO;
  }

  void resetSilence() {
    lastToken = clock.instant();
    lastSignOfLife = lastToken;
  }

  /** Writes more often at first, when the user is likely to be watching. */
  void writeIfDue() {
    Instant now = clock.instant();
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
    Tally tally = new Tally(rows(), dispatcher.filteredByRule(), 0, 0);
    boolean isStalled = tally.rows() > kept && lastRow.plus(STALL).isBefore(clock.instant());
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
              serving.sickReplicas(),
              serving.turns()));
      if (hasBegun && (!tally.equals(reported) || isStalled != wasStalled)) {
        log.report(
            kept, tally.rows(), tally.filtered(), usage.outputTokens(), isStalled, hasNewColumns);
        wasStalled = isStalled;
        reported = tally;
      }
      List<Reject> exhausted = dispatcher.listExhausted();
      if (!exhausted.equals(reportedExhausted)) {
        log.exhausted(exhausted);
        reportedExhausted = exhausted;
      }
    });
  }
}
