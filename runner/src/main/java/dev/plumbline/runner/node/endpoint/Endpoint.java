package dev.plumbline.runner.node.endpoint;

import dev.plumbline.config.Backpressure;
import dev.plumbline.dispatch.Replicas;
import dev.plumbline.pace.CacheCounts;
import dev.plumbline.pace.ServerLoad;
import dev.plumbline.runner.system.Interrupt;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;

/**
 * The address of one deployment, on the loopback interface. It accepts only requests that have the
 * attempt's key.
 */
public final class Endpoint implements Route {
  /** Metrics are read more often at first, while the pace rises. */
  private static final int QUICK_READINGS = 200;

  private static final Duration FIRST_METRICS_INTERVAL = Duration.ofMillis(75);
  private static final Duration METRICS_INTERVAL = Duration.ofMillis(250);

  /** Some servers publish their queue only after their first request. */
  private static final Duration NO_METRICS_INTERVAL = Duration.ofSeconds(5);

  private static final Duration DISCONNECT_CHECK_INTERVAL = Duration.ofMillis(500);
  private static final int ACCEPT_QUEUE = 8192;

  private final Upstream upstream;
  private final List<Backend> backends;
  private final Set<Exchange> unanswered = ConcurrentHashMap.newKeySet();
  private final Server server = new Server();
  private final ServerConnector connector = new ServerConnector(server, 1, 1);

  /** It listens on {@code firstChoice}, or on any free port if that is taken. */
  public Endpoint(
      Upstream upstream, List<Backend> backends, Backpressure backpressure, int firstChoice)
      throws IOException {
    this.upstream = upstream;
    this.backends = new CopyOnWriteArrayList<>(backends);
    Balancer balancer = new Balancer(this.backends, backpressure);
    connector.setHost("127.0.0.1");
    connector.setPort(firstChoice);
    connector.setAcceptQueueSize(ACCEPT_QUEUE);
    connector.setIdleTimeout(0); // No timeout: the client decides how long to wait for an answer.
    HttpConfiguration http =
        connector.getConnectionFactory(HttpConnectionFactory.class).getHttpConfiguration();
    http.setSendServerVersion(false);
    http.setSendDateHeader(false);
    http.setHeaderCacheSize(0);
    try {
      connector.open();
    } catch (IOException _) {
      connector.setPort(0);
      connector.open();
    }
    server.addConnector(connector);
    server.setHandler(
        new Handler.Abstract.NonBlocking() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            new Exchange(upstream, balancer, unanswered, request, response, callback).begin();
            return true;
          }
        });
    LifeCycle.start(server);
    Thread.ofVirtual().start(this::abortAbandonedRequests);
  }

  @Override
  public void followMetrics() {
    backends.forEach(backend -> Thread.ofVirtual().start(() -> followMetrics(backend)));
  }

  /** It gets the next number, and is not yet in service. */
  public void add(Backend backend) {
    backend.isInService = false;
    backends.add(backend);
    Thread.ofVirtual().start(() -> followMetrics(backend));
  }

  @Override
  public Optional<ServerLoad> load() {
    List<Backend> inService = backends.stream().filter(backend -> backend.isInService).toList();
    List<ServerLoad> loads =
        inService.stream().flatMap(backend -> backend.load().stream()).toList();
    return loads.isEmpty() || loads.size() < inService.size()
        ? Optional.empty()
        : Optional.of(
            ServerLoad.total(
                loads,
                backends.stream()
                    .map(Backend::counts)
                    .reduce(CacheCounts.NONE, CacheCounts::plus)));
  }

  @Override
  public long requests() {
    return backends.stream().mapToLong(Backend::requests).sum();
  }

  @Override
  public double progress() {
    return backends.stream().mapToDouble(Backend::progress).sum();
  }

  @Override
  public Replicas.Reading takeReading(int replica) {
    return backends.get(replica).takeReading();
  }

  @Override
  public void judged(int replica, long good, long bad) {
    backends.get(replica).judged(good, bad);
  }

  @Override
  public void putIn(int replica) {
    backends.get(replica).putIn();
  }

  @Override
  public void drain(int replica) {
    backends.get(replica).isInService = false;
  }

  @Override
  public void takeOut(int replica) {
    drain(replica);
    unanswered.forEach(exchange -> exchange.leave(backends.get(replica)));
  }

  @Override
  public int port() {
    return connector.getLocalPort();
  }

  private void abortAbandonedRequests() {
    while (server.isRunning()) {
      unanswered.forEach(Exchange::abortIfAbandoned);
      Interrupt.sleep(DISCONNECT_CHECK_INTERVAL);
    }
  }

  /** Polls a server's metrics while it is in service, or answers its last requests. */
  private void followMetrics(Backend backend) {
    for (long readings = 0; server.isRunning() && upstream.isOpen(); ) {
      boolean isInUse = backend.isInService || backend.open.get() > 0;
      readings = isInUse ? readings + 1 : 0;
      boolean hasNone =
          isInUse
              && upstream
                  .ask(backend, "/metrics", null, Duration.ofSeconds(2))
                  .filter(each -> each.status() < 500 && !backend.read(each.text()))
                  .isPresent();
      Interrupt.sleep(
          hasNone
              ? NO_METRICS_INTERVAL
              : readings < QUICK_READINGS ? FIRST_METRICS_INTERVAL : METRICS_INTERVAL);
    }
  }

  @Override
  public void close() {
    LifeCycle.stop(server);
  }
}
