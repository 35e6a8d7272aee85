package dev.plumbline.runner.node.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.StringRequestContent;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/** The HTTP client with which a job talks to servers. It adds only their key to a request. */
public final class Upstream implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 1 << 16;

  private final HttpClient client = new HttpClient();
  private final String authorization;
  private final @Nullable String serversKey;

  /** A server's response status and body. */
  public record Answer(int status, String text) {}

  /** For the job's own servers, which have the attempt's key. */
  public Upstream(String key) {
    this(key, key, Optional.empty());
  }

  /** {@code trust} has the certificates for servers that use TLS. */
  public Upstream(String key, @Nullable String serversKey, Optional<SSLContext> trust) {
    this.serversKey = serversKey;
    trust.ifPresent(context -> {
      SslContextFactory.Client tls = new SslContextFactory.Client();
      tls.setSslContext(context);
      client.setSslContextFactory(tls);
    });
    this.authorization = "Bearer " + key;
    client.setMaxConnectionsPerDestination(MAX_CONNECTIONS);
    client.setMaxRequestsQueuedPerDestination(MAX_CONNECTIONS);
    client.setIdleTimeout(
        0); // An answer may take any time. The job notices a server that has stopped.

    client.setFollowRedirects(false);
    client.setUserAgentField(null);
    client.setHttpCookieStore(new HttpCookieStore.Empty());
    client.setResponseBufferSize(8192);
    LifeCycle.start(client);
    client.getProtocolHandlers().clear();
    client.getContentDecoderFactories().clear();
  }

  /** Sends a POST with {@code json}, or a GET if it is null. Empty if no answer comes in time. */
  public Optional<Answer> ask(
      Backend backend, String path, @Nullable String json, Duration timeout) {
    Request request = to(backend, path).timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
    try {
      ContentResponse response =
          (json == null
                  ? request
                  : request
                      .method(HttpMethod.POST)
                      .body(new StringRequestContent("application/json", json, UTF_8)))
              .send();
      return Optional.of(new Answer(response.getStatus(), response.getContentAsString()));
    } catch (ExecutionException | TimeoutException | RejectedExecutionException _) {
      return Optional.empty();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  Request to(Backend backend, String path) {
    Request request = client.newRequest(backend.root).path(backend.root.getRawPath() + path);
    return serversKey == null
        ? request
        : request.headers(fields -> fields.put(HttpHeader.AUTHORIZATION, "Bearer " + serversKey));
  }

  boolean admits(@Nullable String offered) {
    return offered != null
        && MessageDigest.isEqual(offered.getBytes(UTF_8), authorization.getBytes(UTF_8));
  }

  public boolean isOpen() {
    return client.isRunning();
  }

  @Override
  public void close() {
    LifeCycle.stop(client);
  }
}
