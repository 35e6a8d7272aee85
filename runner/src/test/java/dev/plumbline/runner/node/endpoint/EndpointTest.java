package dev.plumbline.runner.node.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.plumbline.config.Backpressure;
import dev.plumbline.runner.system.Interrupt;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EndpointTest {
  private static final String KEY = "key";

  private final Upstream upstream = new Upstream(KEY);
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final List<HttpServer> servers = new ArrayList<>();
  private final List<Backend> backends = new ArrayList<>();
  private Endpoint endpoint;

  @AfterEach
  void stop() {
    endpoint.close();
    upstream.close();
    servers.forEach(server -> server.stop(0));
    client.shutdownNow();
  }

  @Test
  void requestThatItsClientHasLeftIsAbortedAtTheServer() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
      backends.add(new Backend("127.0.0.1", server.getLocalPort()));
      endpoint = new Endpoint(upstream, backends, new Backpressure(8, 7), 0);
      try (Socket leaving = new Socket(InetAddress.getLoopbackAddress(), endpoint.port())) {
        leaving
            .getOutputStream()
            .write(
                "POST /v1/chat HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer key\r\nContent-Length: 2\r\n\r\n{}"
                    .getBytes(UTF_8));
        while (backends.getFirst().requests() == 0) {
          Thread.sleep(10);
        }
      }
      awaitOpen(0);
      assertThat(backends.getFirst().requests()).as("it is not sent again").isEqualTo(1);
    }
  }

  @Test
  void takesOnlyTheAttemptsKeyAndPassesTheRequestOn() throws Exception {
    serve(exchange ->
        answer(
            exchange,
            200,
            exchange.getRequestURI()
                + " "
                + exchange.getRequestHeaders().getFirst("Authorization")
                + " "
                + new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
    open();

    assertThat(ask().body()).isEqualTo("/v1/chat?a=b%20c Bearer key {}");
    assertThat(client.send(request("other"), HttpResponse.BodyHandlers.ofString()).statusCode())
        .isEqualTo(401);
  }

  @Test
  void streamsAndSendsNewRequestsToTheServerWithFewestOpen() throws Exception {
    CountDownLatch finish = new CountDownLatch(1);
    AtomicBoolean isFirst = new AtomicBoolean(true);
    for (String name : List.of("a", "b")) {
      serve(exchange -> {
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(name.getBytes(UTF_8));
        exchange.getResponseBody().flush();
        if (isFirst.getAndSet(false)) {
          assertThatCode(finish::await).doesNotThrowAnyException();
        }
        exchange.close();
      });
    }
    open();

    try (InputStream slow =
        client.send(request(KEY), HttpResponse.BodyHandlers.ofInputStream()).body()) {
      char busy = (char) slow.read();
      for (int i = 0; i < 4; i++) {
        awaitOpen(1);
        assertThat(ask().body()).isEqualTo(busy == 'a' ? "b" : "a");
      }
      finish.countDown();
    }
  }

  @Test
  void triesAnotherServerWhenOneFailsOrIsGone() throws Exception {
    serve(exchange -> answer(exchange, 503, "loading"));
    serve(HttpExchange::close);
    serve(exchange -> answer(exchange, 200, "fine"));
    open();

    for (int i = 0; i < 6; i++) {
      assertThat(ask().body()).isEqualTo("fine");
    }
    awaitOpen(0);
  }

  @Test
  void saysSoWhenNoServerAnswers() throws Exception {
    serve(HttpExchange::close);
    open();

    assertThat(ask().statusCode()).isEqualTo(502);
  }

  @Test
  void turnsRequestsAwayWhileEveryQueueIsFull() throws Exception {
    AtomicInteger waiting = new AtomicInteger(9);
    serve(exchange -> answer(exchange, 200, "fine"));
    servers
        .getFirst()
        .createContext(
            "/metrics",
            exchange ->
                answer(
                    exchange,
                    200,
                    "# HELP\nvllm:num_requests_waiting{engine=\"0\"} " + waiting + ".0\n"));
    open();

    assertThat(askUntil(429).headers().firstValue("Retry-After")).contains("7");
    waiting.set(8);
    assertThat(askUntil(200).body()).isEqualTo("fine");
  }

  private void serve(HttpHandler handler) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(Thread::startVirtualThread);
    server.createContext("/v1", handler);
    server.start();
    servers.add(server);
    backends.add(new Backend("127.0.0.1", server.getAddress().getPort()));
  }

  /** On a port that is taken, so that it must find another. */
  private void open() throws IOException {
    endpoint =
        new Endpoint(
            upstream, backends, new Backpressure(8, 7), servers.getFirst().getAddress().getPort());
    endpoint.followMetrics();
  }

  private void awaitOpen(int requests) {
    for (int tries = 0;
        backends.stream().mapToInt(backend -> backend.open.get()).sum() != requests;
        tries++) {
      assertThat(tries).isLessThan(3000);
      Interrupt.sleep(Duration.ofMillis(10));
    }
  }

  private HttpResponse<String> askUntil(int status) throws Exception {
    for (int tries = 0; tries < 600; tries++) {
      HttpResponse<String> response = ask();
      if (response.statusCode() == status) {
        return response;
      }
      Thread.sleep(50);
    }
    throw new AssertionError("it never answers " + status);
  }

  private HttpResponse<String> ask() throws Exception {
    return client.send(request(KEY), HttpResponse.BodyHandlers.ofString());
  }

  private HttpRequest request(String key) {
    return HttpRequest.newBuilder(
            URI.create("http://127.0.0.1:" + endpoint.port() + "/v1/chat?a=b%20c"))
        .header("Authorization", "Bearer " + key)
        .timeout(Duration.ofMinutes(1))
        .POST(HttpRequest.BodyPublishers.ofString("{}"))
        .build();
  }

  private static void answer(HttpExchange exchange, int status, String body) throws IOException {
    exchange.sendResponseHeaders(status, body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.close();
  }
}
