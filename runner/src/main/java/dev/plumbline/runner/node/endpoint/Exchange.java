package dev.plumbline.runner.node.endpoint;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Promise;
import org.eclipse.jetty.util.thread.Invocable;
import org.jspecify.annotations.Nullable;

/** One request. Its body is kept, so that another server can be tried; the answer is streamed. */
final class Exchange {
  private static final int MAX_SERVERS = 3;
  private static final int MAX_BODY_BYTES = 100 << 20;
  private static final Set<Integer> BUSY_STATUSES = Set.of(429, 503, 529);

  /** In a reply, the replica that has made it. */
  private static final String REPLICA = "Plumb-Replica";

  /** In a request, the replicas whose answers to this record were unusable. */
  private static final String AVOID = "Plumb-Avoid";

  /** Marks a small request that only tests the server, and is not counted. */
  private static final String TEST = "Plumb-Test";

  /** These belong to one connection, and are not passed on. */
  private static final Set<HttpHeader> OWN_HEADERS =
      EnumSet.of(
          HttpHeader.CONNECTION,
          HttpHeader.KEEP_ALIVE,
          HttpHeader.TRANSFER_ENCODING,
          HttpHeader.TE,
          HttpHeader.UPGRADE,
          HttpHeader.HOST,
          HttpHeader.AUTHORIZATION,
          HttpHeader.EXPECT);

  private final Upstream upstream;
  private final Balancer balancer;
  private final Set<Exchange> unanswered;
  private final Request request;
  private final Response response;
  private final Callback done;
  private final List<Backend> tried = new ArrayList<>(2);
  private final List<Backend> failed = new ArrayList<>(0);
  private byte[] body = new byte[0];
  private List<Prefixes.Start> starts = List.of();
  private boolean wasRateLimited;
  private boolean hasReconnected;
  private org.eclipse.jetty.client.@Nullable Request waitingFor;
  private @Nullable Backend waitingAt;
  private volatile boolean isAbandoned;

  Exchange(
      Upstream upstream,
      Balancer balancer,
      Set<Exchange> unanswered,
      Request request,
      Response response,
      Callback done) {
    this.upstream = upstream;
    this.balancer = balancer;
    this.unanswered = unanswered;
    this.request = request;
    this.response = response;
    this.done = done;
  }

  void begin() {
    if (!upstream.admits(request.getHeaders().get(HttpHeader.AUTHORIZATION))) {
      refuse(
          HttpStatus.UNAUTHORIZED_401, "invalid_api_key", "this endpoint belongs to another job");
      return;
    }
    Content.Source.asByteArrayAsync(
        request,
        MAX_BODY_BYTES,
        Promise.Invocable.from(
            Invocable.InvocationType.NON_BLOCKING,
            bytes -> {
              body = bytes;
              starts = Prefixes.startsOf(bytes);
              send(first());
            },
            done::failed));
  }

  private @Nullable Backend first() {
    List<Backend> avoided = balancer.named(request.getHeaders().getCSV(AVOID, false));
    Backend chosen = balancer.take(starts, avoided);
    return chosen != null || avoided.isEmpty() ? chosen : balancer.take(starts, List.of());
  }

  /** If the request waits for this server, it goes to another one. */
  void leave(Backend backend) {
    org.eclipse.jetty.client.Request sent = requestAt(backend);
    if (sent != null) {
      var _ = sent.abort(new EofException("the server was taken out"));
    }
  }

  private synchronized org.eclipse.jetty.client.@Nullable Request requestAt(Backend backend) {
    return backend.equals(waitingAt) ? waitingFor : null;
  }

  /**
   * Aborts the request at its server if the client has closed its connection, so that no GPU time
   * is wasted. Jetty does not read from a connection while its request is open, so Jetty itself
   * would not notice.
   */
  void abortIfAbandoned() {
    org.eclipse.jetty.client.Request abandoned = abandonedRequest();
    if (abandoned != null) {
      var _ = abandoned.abort(new EofException("the client has gone"));
    }
  }

  private synchronized org.eclipse.jetty.client.@Nullable Request abandonedRequest() {
    try {
      isAbandoned |=
          waitingFor != null
              && request
                      .getConnectionMetaData()
                      .getConnection()
                      .getEndPoint()
                      .fill(BufferUtil.allocate(1))
                  != 0;
    } catch (IOException _) {
      isAbandoned = true;
    }
    return isAbandoned ? waitingFor : null;
  }

  /** Once the answer begins, only Jetty may read from the connection. */
  private synchronized void await(
      org.eclipse.jetty.client.@Nullable Request sent, @Nullable Backend backend) {
    waitingFor = sent;
    waitingAt = backend;
    var _ = sent == null ? unanswered.remove(this) : unanswered.add(this);
  }

  private void send(@Nullable Backend backend) {
    if (backend == null) {
      if (!balancer.hasAnyInService()) {
        refuse(
            HttpStatus.SERVICE_UNAVAILABLE_503,
            "server_error",
            "the servers are being started again");
      } else if (tried.isEmpty() || wasRateLimited) {
        refuse(
            HttpStatus.TOO_MANY_REQUESTS_429,
            "rate_limit_exceeded",
            "every server's queue is full");
      } else {
        refuse(HttpStatus.BAD_GATEWAY_502, "server_error", "no server answers");
      }
      return;
    }
    tried.add(backend);
    Try listener = new Try(backend);
    org.eclipse.jetty.client.Request sent =
        upstream
            .to(backend, request.getHttpURI().getPathQuery())
            .method(request.getMethod())
            .headers(fields -> copy(request.getHeaders(), fields))
            .body(body.length == 0 ? null : new BytesRequestContent((String) null, body))
            .onRequestCommit(_ -> backend.requests.add(request.getHeaders().contains(TEST) ? 0 : 1))
            .onResponseContentSource(listener::onAnswer);
    await(sent, backend);
    sent.send(listener::onEnd);
  }

  private @Nullable Backend another() {
    return tried.size() < MAX_SERVERS ? balancer.take(starts, tried) : null;
  }

  /** One try of the request, on one server. */
  private final class Try {
    private final Backend backend;
    private final long start = System.nanoTime();
    private volatile boolean isAnswered;

    Try(Backend backend) {
      this.backend = backend;
    }

    void onAnswer(org.eclipse.jetty.client.Response answer, Content.Source content) {
      isAnswered = true;
      await(null, null);
      boolean isTooMany = answer.getStatus() == HttpStatus.TOO_MANY_REQUESTS_429;
      count(answer.getStatus());
      // Whatever the error says, only another server can show whether the request is its cause.
      Backend next = answer.getStatus() >= HttpStatus.BAD_REQUEST_400 ? another() : null;
      if (next != null) {
        wasRateLimited |= isTooMany;
        Content.Source.consumeAll(content, Callback.NOOP);
        send(next);
        return;
      }
      response.setStatus(answer.getStatus());
      copy(answer.getHeaders(), response.getHeaders());
      response.getHeaders().put(REPLICA, balancer.nameOf(backend));
      if (isTooMany) {
        suggestPause();
      }
      Content.copy(content, response, done);
    }

    private void count(int status) {
      if (status < HttpStatus.BAD_REQUEST_400) {
        backend.answers.increment();
        backend.longestAnswerMillis.accumulate(1 + (System.nanoTime() - start) / 1_000_000);
        failed.forEach(earlier -> earlier.passedElsewhere.increment());
      } else {
        backend.errors.increment();
        if (!BUSY_STATUSES.contains(status)) {
          failed.add(backend);
        }
      }
    }

    void onEnd(org.eclipse.jetty.client.Result unused) {
      backend.open.decrementAndGet();
      if (isAnswered) {
        return;
      }
      await(null, null);
      if (isAbandoned) {
        done.failed(new EofException("the client has gone"));
      } else {
        backend.errors.increment();
        // A server closes idle connections, and may have closed this one just as it was used.
        Backend next = another();
        if (next == null && !hasReconnected) {
          hasReconnected = true;
          next = balancer.take(starts, List.of());
        }
        send(next);
      }
    }
  }

  private void refuse(int status, String type, String message) {
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, "application/json");
    if (status == HttpStatus.TOO_MANY_REQUESTS_429) {
      suggestPause();
    }
    Node error =
        Node.Mapping.EMPTY.with(
            "error",
            Node.Mapping.EMPTY
                .with("message", message)
                .with("type", type)
                .with("code", Node.of(status)));
    response.write(true, ByteBuffer.wrap(Canonical.COMPACT.bytes(error)), done);
  }

  private void suggestPause() {
    Integer seconds = balancer.retryAfterSeconds();
    if (seconds != null && !response.getHeaders().contains(HttpHeader.RETRY_AFTER)) {
      response.getHeaders().put(HttpHeader.RETRY_AFTER, seconds);
    }
  }

  private static void copy(HttpFields from, HttpFields.Mutable to) {
    for (HttpField field : from) {
      if (!OWN_HEADERS.contains(field.getHeader()) && !field.is(AVOID) && !field.is(TEST)) {
        to.add(field);
      }
    }
  }
}
