package dev.plumbline.runner.node.endpoint;

import dev.plumbline.config.ServerType;
import dev.plumbline.servers.ServerKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One server that takes requests. */
public final class Backend {
  private static final long FRESH_NANOS = Duration.ofSeconds(2).toNanos();
  private static final Pattern WAITING = samples(ServerKind::queueMetrics, "[0-9]+");
  private static final Pattern PROGRESS = samples(ServerKind::progressMetrics, "\\S+");

  final String host;
  final int port;
  final AtomicInteger open = new AtomicInteger();
  final LongAdder requests = new LongAdder();
  private volatile int progress;
  private volatile long waiting;
  private volatile long readAt = System.nanoTime();

  public Backend(String host, int port) {
    this.host = host;
    this.port = port;
  }

  /** Reads the server's queue length from its metrics. False if the metrics do not include it. */
  boolean read(String metrics) {
    List<Long> queues =
        WAITING.matcher(metrics).results().map(each -> Long.valueOf(each.group(1))).toList();
    waiting = queues.stream().mapToLong(Long::longValue).sum();
    progress = PROGRESS.matcher(metrics).results().map(each -> each.group(1)).toList().hashCode();
    readAt = System.nanoTime();
    return !queues.isEmpty();
  }

  /** The number of requests that the endpoint has sent to this server. */
  public long requests() {
    return requests.sum();
  }

  /** A number that changes when its metrics show new tokens, even within one long answer. */
  public int progress() {
    return progress;
  }

  /** Stale metrics never cause a request to be refused. */
  boolean isFull(int mostWaiting) {
    return waiting > mostWaiting && System.nanoTime() - readAt < FRESH_NANOS;
  }

  /** A command may start any of the known servers, so the names of all of them are looked for. */
  private static Pattern samples(Function<ServerKind, List<String>> names, String value) {
    String anyName =
        Stream.of(ServerType.values())
            .map(ServerKind::of)
            .flatMap(kind -> names.apply(kind).stream())
            .map(Pattern::quote)
            .collect(Collectors.joining("|"));
    return Pattern.compile("(?m)^(?:" + anyName + ")(?:\\{[^}]*})? +(" + value + ")");
  }
}
