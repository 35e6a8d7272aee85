package dev.plumbline.runner.node.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.StringRequestContent;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.util.component.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * The one HTTP client with which a job talks to its servers. It adds nothing of its own to a
 * request.
 */
public final class Upstream implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 1 << 16;

  private final HttpClient client = new HttpClient();
  private final String authorization;

  /** A server's response status and body. */
  public record Answer(int status, String text) {}

  public Upstream(String key) {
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
    Request request =
        to(backend, path)
            .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
            .headers(fields -> fields.put(HttpHeader.AUTHORIZATION, authorization));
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
    return client.newRequest(backend.host, backend.port).path(path);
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
