package dev.plumbline.runner.node.endpoint;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.dispatch.Replicas;
import dev.plumbline.pace.CacheCounts;
import dev.plumbline.pace.ServerLoad;
import dev.plumbline.plan.Addresses;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One server that takes requests. */
public final class Backend {
  private static final long FRESH_NANOS = Duration.ofSeconds(2).toNanos();

  /** The URL before {@code /v1}. */
  final URI root;

  /** Whether other clients may use it too. */
  private final boolean isShared;

  final AtomicInteger open = new AtomicInteger();
  final LongAdder requests = new LongAdder();
  final LongAdder answers = new LongAdder();
  final LongAdder errors = new LongAdder();
  final LongAdder passedElsewhere = new LongAdder();
  final LongAccumulator longestAnswerMillis = new LongAccumulator(Math::max, 0);
  final LongAdder repeatedTokens = new LongAdder();
  private final LongAdder goodAnswers = new LongAdder();
  private final LongAdder badAnswers = new LongAdder();
  volatile boolean isInService = true;
  private double lastProgress;
  private CacheCounts counted = CacheCounts.NONE;
  private @Nullable CacheCounts reported;
  private volatile @Nullable Metrics metrics;
  private volatile long readAt = System.nanoTime();

  /** A server of the job's own. */
  public Backend(String host, int port) {
    this(
        URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port), false);
  }

  public static Backend external(String url) {
    return new Backend(URI.create(Addresses.root(url)), true);
  }

  private Backend(URI root, boolean isShared) {
    this.root = root;
    this.isShared = isShared;
  }

  /** False if the page does not include the length of the server's queue. */
  synchronized boolean read(String page) {
    Metrics latest = Metrics.read(page).orElse(null);
    if (latest != null) {
      CacheCounts counts = latest.load().counts();
      counted =
          counted.plus(
              counts.since(requireNonNullElse(reported, isShared ? counts : CacheCounts.NONE)));
      reported = counts;
    }
    metrics =
        latest != null && isShared
            ? new Metrics(latest.load().shareOf(open.get()), latest.progress())
            : latest;
    readAt = System.nanoTime();
    return latest != null;
  }

  /** The next metrics may be those of another process. */
  synchronized void putIn() {
    metrics = null;
    reported = null;
    isInService = true;
  }

  /** Over all the times that it has been in service. */
  synchronized CacheCounts counts() {
    return counted.plus(new CacheCounts(0, 0, 0, repeatedTokens.sum()));
  }

  /** Empty if the server has no metrics, or they are stale. */
  Optional<ServerLoad> load() {
    return Optional.ofNullable(metrics)
        .filter(_ -> System.nanoTime() - readAt < FRESH_NANOS)
        .map(Metrics::load);
  }

  /** The number of requests that the endpoint has sent to this server. */
  public long requests() {
    return requests.sum();
  }

  /** A number that changes when its metrics show new tokens, even within one long answer. */
  public double progress() {
    return Optional.ofNullable(metrics).map(Metrics::progress).orElse(0.0);
  }

  /** Counts the answers that a worker has checked. Both numbers must be in the same reading. */
  public synchronized void judged(long good, long bad) {
    goodAnswers.add(good);
    badAnswers.add(bad);
  }

  /** What has happened since the last call. */
  public synchronized Replicas.Reading takeReading() {
    double before = lastProgress;
    lastProgress = progress();
    return new Replicas.Reading(
        open.get(),
        answers.sumThenReset(),
        errors.sumThenReset(),
        goodAnswers.sumThenReset(),
        badAnswers.sumThenReset(),
        passedElsewhere.sumThenReset(),
        longestAnswerMillis.getThenReset(),
        lastProgress > 0,
        lastProgress != before);
  }

  /** Stale metrics never cause a request to be refused. */
  boolean isFull(int mostWaiting) {
    return load().filter(load -> load.waiting() > mostWaiting).isPresent();
  }
}
